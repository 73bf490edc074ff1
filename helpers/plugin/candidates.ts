// The parts that a plugin's files suggest. With these, one that a CLI has dropped in silence still gets a row.
import path from 'node:path';
import { parseYaml, readData, settingsIn } from '../files/data.js';
import type { Field } from '../files/field.js';
import { splitFrontMatter } from '../files/front-matter.js';
import { isWithin } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { readText } from '../files/text.js';
import { type DeclaredHook, hooksDeclaredIn } from '../providers/hooks.js';
import type { PartKind } from '../providers/plugins.js';
import type { Provider } from '../providers/provider.js';
import { asObject, isObject, type JsonObject, stringsIn } from '../text/json.js';
import { formatsIn, type Plugin } from './find.js';
import { CLAUDE_MANIFEST, formatOf, isPackageFormat, type PluginLayout } from './formats.js';
import { codeFiles, filesOf, isJsonFile, pathsNamedBy, pathsOf, skillFolders } from './parts.js';
import { SKILL_FILE } from './skills.js';

export interface Candidate {
  kind: PartKind;
  /** By its file or its key. Front matter may give it another. */
  name: string;
  /** Absolute. */
  file: string;
  line?: number;
  /** Whether the manifest names its place, it lies in the usual one, or this CLI has no reason to look there. */
  origin: 'named' | 'usual' | 'stray';
  hook?: DeclaredHook;
  /** The entry of a server. */
  settings?: JsonObject;
}

const KEYS: Partial<Record<PartKind, string>> = {
  skill: 'skills',
  command: 'commands',
  subagent: 'agents',
  hook: 'hooks',
  mcp: 'mcpServers',
};

type Found = Omit<Candidate, 'origin'>;

/** The manifest, or the marketplace's entry that stands in for it. */
export function manifestOf({ dir, format, marketplace }: Plugin): Field | undefined {
  const file = format && path.join(dir, format.manifest);
  if (file && isRegularFile(file)) return readData(file);
  const index = marketplace?.entries.findIndex((entry) => entry.dir === dir) ?? -1;
  return marketplace && readData(path.join(marketplace.root, marketplace.file)).get('plugins').items()[index];
}

/** The blocks under `key`, in the manifest itself and in the files that the layout names. */
function blocksOf(plugin: Plugin, entries: unknown[] | undefined, key: string): Field[] {
  const inline = manifestOf(plugin)?.get(key);
  const files = pathsOf(plugin, entries).filter(isJsonFile).map(readData);
  const unwrap = (block: Field): Field => (isObject(block.get(key).value) ? unwrap(block.get(key)) : block);
  return [...(inline ? [inline, ...inline.items()] : []), ...files]
    .filter(({ value }) => isObject(value))
    .map(unwrap);
}

function hooksIn(block: Field, provider: Provider): Found[] {
  return block.keys.flatMap((event) =>
    block
      .get(event)
      .items()
      .flatMap((entry) =>
        (entry.get('hooks').isSet ? entry.get('hooks').items() : [entry]).flatMap((one) =>
          hooksDeclaredIn({ [event]: [{ ...asObject(entry.value), hooks: [one.value] }] }, provider).map(
            (hook): Found => ({
              kind: 'hook',
              name: event,
              file: one.file,
              line: one.get('bash', 'command').line,
              hook,
            }),
          ),
        ),
      ),
  );
}

/** Those in the front matter of a skill, a command or a sub-agent. */
export function hooksInFrontMatter(file: string, provider: Provider): Candidate[] {
  const { head = '' } = splitFrontMatter(readText(file).replaceAll('\r\n', '\n'));
  if (!/^hooks:/m.test(head)) return [];
  try {
    return hooksIn(parseYaml(file, head).get('hooks'), provider).map((found) => ({
      ...found,
      origin: 'named',
    }));
  } catch {
    // The CLI will say so, if it minds.
    return [];
  }
}

const serversIn = (kind: PartKind, blocks: Field[]): Found[] =>
  blocks.flatMap((block) =>
    block.keys
      .map((name) => ({ name, field: block.get(name) }))
      .filter(({ field }) => isObject(field.value))
      .map(({ name, field }) => ({
        kind,
        name,
        file: field.file,
        line: field.line,
        settings: asObject(field.value),
      })),
  );

function partsIn(plugin: Plugin, provider: Provider): Found[] {
  const { layout, format } = plugin;
  const documents = (
    kind: PartKind,
    entries: unknown[] | undefined,
    wanted: RegExp,
    depth: number,
  ): Found[] =>
    filesOf(plugin, entries, wanted, depth).map(({ file, relative }) => ({
      kind,
      name: relative.replace(/(\.agent)?\.\w+$/, '').replace(/[\\/]/g, ':'),
      file,
    }));
  return [
    ...skillFolders(plugin).map((dir): Found => ({
      kind: 'skill',
      name: path.basename(dir),
      file: path.join(dir, SKILL_FILE),
    })),
    ...documents('command', layout.commands, format?.commandFiles ?? /\.md$/, 3),
    ...documents('subagent', layout.subagents, /(?<!^README)\.md$/, 0),
    ...blocksOf(plugin, layout.hooks, 'hooks').flatMap((block) => hooksIn(block, provider)),
    ...serversIn('mcp', blocksOf(plugin, layout.mcpServers, 'mcpServers')),
    ...codeFiles(plugin).map((file): Found => ({ kind: 'code', name: path.basename(file), file })),
  ];
}

function extrasOf(plugin: Plugin): Found[] {
  const { dir, format } = plugin;
  const manifest = asObject(manifestOf(plugin)?.value);
  const named = stringsIn(manifest['contextFileName']).map((name) => path.join(dir, name));
  const contexts = format?.contextFile
    ? named.length > 0
      ? named
      : pathsOf(plugin, [format.contextFile])
    : [];
  const lsp =
    format?.manifest === CLAUDE_MANIFEST
      ? blocksOf(plugin, ['.lsp.json', manifest['lspServers']], 'lspServers')
      : [];
  return [
    ...contexts.map((file): Found => ({ kind: 'context', name: path.basename(file), file })),
    ...serversIn('lsp', lsp),
  ];
}

/** Parts beside the manifest, parts of another manifest that the CLI takes too, and skills that are no SKILL.md in a folder. */
function straysOf(plugin: Plugin, provider: Provider): Found[] {
  const { dir, format } = plugin;
  if (!format) return [];
  const beside = (...names: string[]): string[] =>
    names.map((name) => path.join(path.dirname(format.manifest), name));
  const misplaced: PluginLayout = {
    skills: beside('skills'),
    commands: beside('commands'),
    subagents: beside('agents'),
    hooks: beside('hooks/hooks.json', 'hooks.json'),
    mcpServers: beside('.mcp.json'),
  };
  const others = formatsIn(dir)
    .filter((other) => other !== format && provider.plugins?.manifests.map(formatOf).includes(other))
    .map((other) => ({
      ...plugin,
      format: other,
      layout: other.layout(settingsIn(path.join(dir, other.manifest))),
    }));
  const loose = filesOf(plugin, plugin.layout.skills, /\.md$/i, 1)
    .filter(
      ({ file, relative }) =>
        /^[^\\/]+$|[\\/]skill\.md$/i.test(relative) && path.basename(file) !== SKILL_FILE,
    )
    .filter(
      ({ file }) =>
        !isRegularFile(path.join(path.dirname(file), SKILL_FILE)) &&
        /^description:/m.test(splitFrontMatter(readText(file)).head ?? ''),
    )
    .map(({ file, relative }): Found => ({
      kind: 'skill',
      name: relative.replace(/([\\/]skill)?\.md$/i, ''),
      file,
    }));
  const elsewhere = [
    ...(path.dirname(format.manifest) === '.' ? [] : [{ ...plugin, layout: misplaced }]),
    ...others,
  ];
  return [
    ...loose,
    ...elsewhere.flatMap((other) => {
      try {
        // A manifest that has the key, if only with nothing in it, has made its choice.
        return partsIn(other, provider).filter(
          ({ kind }) => !manifestOf(plugin)?.get(KEYS[kind] ?? kind).isSet,
        );
      } catch {
        // A broken file that this CLI does not read is none of its business.
        return [];
      }
    }),
  ];
}

/** The paths that the manifest itself gives for parts, each with its key. */
export function namedPaths(plugin: Plugin): { file: string; field: Field }[] {
  const manifest = manifestOf(plugin);
  // The other keys of a package.json are those of other tools.
  const block = !isPackageFormat(plugin.format)
    ? manifest
    : plugin.format === formatOf('package.json#pi')
      ? manifest?.get('pi')
      : undefined;
  const keys = [...Object.values(KEYS), 'lspServers', 'prompts', 'extensions'];
  return keys.flatMap((key) => {
    const field = block?.get(key);
    const paths = pathsNamedBy([field?.value].flat()).filter((one) => !/^\w+:\/\//.test(one));
    return field ? paths.map((one) => ({ file: path.resolve(plugin.dir, one), field })) : [];
  });
}

export function candidatesOf(plugin: Plugin, provider: Provider): Candidate[] {
  const named = [...namedPaths(plugin).map(({ file }) => file), manifestOf(plugin)?.file ?? plugin.dir];
  const isInside = ({ file }: Found): boolean => isWithin(plugin.dir, file) || named.at(-1) === file;
  const own = [...partsIn(plugin, provider), ...extrasOf(plugin)]
    .filter(isInside)
    .map((found): Candidate => ({
      ...found,
      origin: named.some((place) => isWithin(place, found.file)) ? 'named' : 'usual',
    }));
  const keyOf = ({ file, line }: Found): string => `${file}:${line}`;
  const known = new Set(own.map(keyOf));
  const strays = straysOf(plugin, provider).filter((found) => !known.has(keyOf(found)) && isInside(found));
  return [...own, ...strays.map((found): Candidate => ({ ...found, origin: 'stray' }))];
}
