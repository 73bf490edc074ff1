// The manifests that make a folder a plugin, and where authors put the parts. This names candidates: what a CLI
// really takes is what it lists.
import { asObject, asString, type JsonObject } from '../text/json.js';
import { majorsIn, namesOpencode, PLUGIN_FOLDERS } from './opencode.js';

/** Where a plugin's parts are, as paths in its folder. Hooks and servers may also be given in place. */
export interface PluginLayout {
  skills?: unknown[];
  commands?: unknown[];
  subagents?: unknown[];
  hooks?: unknown[];
  mcpServers?: unknown[];
  /** Modules that the CLI loads into its own process. */
  code?: unknown[];
}

/** One way to lay out a plugin. */
export interface PluginFormat {
  /** The manifest's path in the plugin. */
  manifest: string;
  /** Whether a folder is such a plugin. By default, when it has the manifest. */
  claims?: (dir: string, manifest: JsonObject | undefined) => boolean;
  /** With no manifest of any format, a folder that has one of these is such a plugin. */
  telltales?: string[];
  /** The files that are commands; Markdown by default. */
  commandFiles?: RegExp;
  /** The file of instructions that the manifest's `contextFileName` stands for when it is left out. */
  contextFile?: string;
  /** For a plugin of opencode: the major version that loads it. */
  opencodeMajor?: number;
  layout(manifest: JsonObject): PluginLayout;
}

/** A manifest's own paths, or else the usual ones. */
const given = (value: unknown, ...usual: string[]): unknown[] =>
  value === undefined ? usual : [value].flat();

const usualAnd = (value: unknown, usual: string): unknown[] => [usual, ...given(value)];

/** Claude Code's layout, which other CLIs take under their own manifests too. */
function claudeLayout(manifest: JsonObject): PluginLayout {
  return {
    // The entries of a marketplace may share one folder, and each list their own skills.
    skills: Array.isArray(manifest['skills']) ? manifest['skills'] : usualAnd(manifest['skills'], 'skills'),
    commands: given(manifest['commands'], 'commands'),
    subagents: given(manifest['agents'], 'agents'),
    hooks: usualAnd(manifest['hooks'], 'hooks/hooks.json'),
    mcpServers: usualAnd(manifest['mcpServers'], '.mcp.json'),
  };
}

/** Here the manifest's hooks and servers take the place of the usual files. */
function replacingLayout(manifest: JsonObject): PluginLayout {
  return {
    ...claudeLayout(manifest),
    hooks: given(manifest['hooks'], 'hooks/hooks.json', 'hooks.json'),
    mcpServers: given(manifest['mcpServers'], '.mcp.json'),
  };
}

const opencodeFormat = (major: number): PluginFormat => ({
  manifest: 'package.json',
  opencodeMajor: major,
  claims: (dir, manifest) => majorsIn(dir, manifest).includes(major),
  layout: (manifest) => ({
    skills: ['skills', '.opencode/skills'],
    commands: ['.opencode/commands'],
    subagents: ['.opencode/agents'],
    code: [
      ...PLUGIN_FOLDERS,
      ...(namesOpencode(manifest) ? given(manifest['main'], 'index.js', 'index.ts') : []),
    ],
  }),
});

const isAgentPlugin = (manifest: JsonObject = {}): boolean =>
  asString(manifest['$schema']).startsWith('https://agent-plugins.org/');

export const CLAUDE_MANIFEST = '.claude-plugin/plugin.json';

/** By the name that a provider's `manifests` has. Where formats share a file's name, a `#` tells them apart. */
export const FORMATS: Record<string, PluginFormat> = {
  [CLAUDE_MANIFEST]: {
    manifest: CLAUDE_MANIFEST,
    telltales: ['commands', 'agents', 'hooks/hooks.json', '.mcp.json'],
    layout: claudeLayout,
  },
  '.github/plugin/plugin.json': { manifest: '.github/plugin/plugin.json', layout: replacingLayout },
  'plugin.json#agent-plugins': {
    manifest: 'plugin.json',
    claims: (_dir, manifest) => isAgentPlugin(manifest),
    layout: () => ({ skills: ['skills'], mcpServers: ['mcp.json'] }),
  },
  'plugin.json': {
    manifest: 'plugin.json',
    claims: (_dir, manifest) => !!manifest && !isAgentPlugin(manifest),
    layout: replacingLayout,
  },
  '.codex-plugin/plugin.json': { manifest: '.codex-plugin/plugin.json', layout: replacingLayout },
  'gemini-extension.json': {
    manifest: 'gemini-extension.json',
    commandFiles: /\.toml$/,
    contextFile: 'GEMINI.md',
    layout: ({ mcpServers }) => ({ ...claudeLayout({}), mcpServers: given(mcpServers) }),
  },
  'qwen-extension.json': {
    manifest: 'qwen-extension.json',
    commandFiles: /\.(md|toml)$/,
    contextFile: 'QWEN.md',
    layout: replacingLayout,
  },
  'package.json#pi': {
    manifest: 'package.json',
    claims: (_dir, manifest = {}) => 'pi' in manifest || [manifest['keywords']].flat().includes('pi-package'),
    telltales: ['extensions', 'prompts'],
    layout: ({ pi = { skills: 'skills', prompts: 'prompts', extensions: 'extensions' } }) => {
      const { skills, prompts, extensions } = asObject(pi);
      return { skills: given(skills), commands: given(prompts), code: given(extensions) };
    },
  },
  'package.json#opencode': opencodeFormat(1),
  'package.json#opencode2': opencodeFormat(2),
};

/** A manifest that we do not know is taken to lay its parts out as most do. */
export const formatOf = (name: string): PluginFormat =>
  FORMATS[name] ?? { manifest: name, layout: replacingLayout };

/** Whether the manifest is that of an npm package, which has many other uses. */
export const isPackageFormat = (format: PluginFormat | undefined): boolean =>
  format?.manifest === 'package.json';
