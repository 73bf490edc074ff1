import path from 'node:path';
import { fs, stripAnsi } from '../../libraries/lazy.js';
import { headless, succeed, withSettings } from '../plugin-talk.js';
import type { Diagnostic, Listing, Output, Part, PluginSupport } from '../plugins.js';

/** A message goes on for as long as its lines are indented, or belong to a list of faults. */
const REST = String.raw`.*(?:\n(?:[ \t]+\S|[\w.]+: |Unrecognized key|Required|Invalid (?!hook)).*)*`;

const FAULTS: [RegExp, (found: string[]) => Omit<Diagnostic, 'severity'>][] = [
  [
    new RegExp(
      String.raw`^\[ExtensionManager\] Error loading agent from .*? from (.+?\.md): (${REST})`,
      'gm',
    ),
    ([file, message = '']) => ({ file, message }),
  ],
  [
    new RegExp(String.raw`^\[FileCommandLoader\] (.*? file:? (.+?\.toml)${REST})`, 'gm'),
    ([message = '', file]) => ({ file, message }),
  ],
  [
    /^(Invalid hook event name: "\w+") from extensions config/gm,
    ([message = '']) => ({ message, code: 'unknown-event' }),
  ],
  [
    /^\[DEBUG\] \[MCP STDERR \((.+?)\)\]: ([^]*?)(?=^\[|(?![^]))/gm,
    ([name, message = '']) => ({ message, part: { kind: 'mcp', name } }),
  ],
];
const SERVER_FAILED = new RegExp(
  String.raw`^\[MCP error\] Error during discovery for MCP server '(.+?)': (${REST})`,
  'gm',
);

function readRun({ stderr }: Output): Listing {
  const said = stripAnsi(stderr);
  const failed = [...said.matchAll(SERVER_FAILED)];
  const faults = [
    ...FAULTS.flatMap(([pattern, read]) => [...said.matchAll(pattern)].map((found) => read(found.slice(1)))),
    ...failed.map(([, name, message = '']) => ({ message, part: { kind: 'mcp' as const, name } })),
  ];
  return {
    parts: failed.map(([, name = '']): Part => ({ kind: 'mcp', name, isUp: false })),
    diagnostics: faults.map((fault) => ({ severity: 'error', ...fault })),
  };
}

export const plugins: PluginSupport = {
  manifests: ['gemini-extension.json'],

  async install({ url, plugins: all }, cli) {
    await succeed(cli, ['extensions', 'install', url, '--consent', '--skip-settings'], { input: 'y\n' });
    return {
      folders: all.map((plugin) =>
        withSettings(path.join(cli.homeDir, '.gemini', 'extensions', plugin.name), plugin),
      ),
    };
  },

  converse(cli, purpose) {
    const conversation = headless(cli, (prompt) => [prompt, { args: ['--debug'] }]);
    if (purpose !== 'commands') return Promise.resolve(conversation);
    // Headless, it puts a hook's context before the prompt, and then no longer sees the command in that.
    const settings = path.join(cli.projectDir, '.gemini', 'settings.json');
    fs.outputJsonSync(settings, { hooksConfig: { enabled: false } });
    return Promise.resolve({
      ...conversation,
      end: () => fs.remove(settings).then(() => conversation.end()),
    });
  },
  readRun,
  replaceShell: ({ searchPath }) => ({ env: { PATH: searchPath } }),
  // A command gets its plugin's name in front when another has its own.
  command: (name, plugin) => ['', `${plugin}:`, `${plugin}.`].map((prefix) => `/${prefix}${name}`),
};
