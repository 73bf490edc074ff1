// Puts what was seen into the author's own terms: their files and lines, and no path of a temp folder.
import path from 'node:path';
import { readData } from '../files/data.js';
import type { Field } from '../files/field.js';
import { lineAt } from '../files/file-error.js';
import { isWithin, pathFrom } from '../files/paths.js';
import { textIn } from '../files/text.js';
import { manifestOf, namedPaths } from '../plugin/candidates.js';
import { packagesOf, type Placement } from '../plugin/copy.js';
import { formatsIn, ownFormatOf, type Plugin } from '../plugin/find.js';
import { faultOf } from '../plugin/named-files.js';
import { miscasedParts } from '../plugin/spelling.js';
import type { Diagnostic } from '../providers/plugins.js';
import type { Provider } from '../providers/provider.js';
import { BUILT_IN_PROVIDERS } from '../providers/registry.js';
import { distinct, mapStrings } from '../text/json.js';
import { escapeRegExp } from '../text/pattern.js';
import type { Folders } from '../workspace/folders.js';
import type { Observation, SeenPart } from './observation.js';
import type { Roster } from './roster.js';

export function factsOf(plugin: Plugin, provider: Provider, getsPackages: boolean): Observation['plugin'] {
  const { name, dir, format, dependencies } = plugin;
  const isFirstOf = (one: Provider): boolean => ownFormatOf(one) === format;
  const files = namedPaths(plugin).map(({ file, field }) => ({
    file,
    line: field.line,
    fault: faultOf(plugin, file),
  }));
  return {
    name,
    file: manifestOf(plugin)?.file,
    isBorrowed: !isFirstOf(provider) && BUILT_IN_PROVIDERS.some(isFirstOf),
    isShared: formatsIn(dir).length > 1,
    files: files.filter(({ fault, file }) => fault && !/\bnode_modules\b/.test(file)),
    miscased: miscasedParts(plugin).filter(({ wanted }) => !files.some(({ file }) => file === wanted)),
    dependencies: Object.fromEntries(dependencies.map((entry) => [entry.name, !!entry.dir])),
    absentPackages: getsPackages ? packagesOf(dir, true).flatMap(([one, found]) => (found ? [] : one)) : [],
  };
}

function lineOf({ at = [], message }: Diagnostic, file: string): number | undefined {
  const text = textIn(file);
  const key = /(?:key.*?|ignored:|field|sets) ["']?([\w-]+)/i.exec(message)?.[1];
  const keyed = key ? text.search(new RegExp(`^\\s*"?${escapeRegExp(key)}"?\\s*[:=]`, 'm')) : -1;
  if (!file.endsWith('.json') && keyed >= 0)
    return lineAt(text, keyed + (/^\s*/.exec(text.slice(keyed))?.[0].length ?? 0));
  if (!file.endsWith('.json') || at.length === 0) return undefined;
  try {
    const into = (field: Field, step: string | number): Field =>
      typeof step === 'number' ? (field.items()[step] ?? field) : field.get(step);
    return at.reduce(into, readData(file)).line;
  } catch {
    return undefined;
  }
}

function partsAbout({ part }: Diagnostic, file: string | undefined, roster: Roster): SeenPart[] {
  const ofKind = roster.parts.filter(({ kind, origin }) => kind === part?.kind && origin !== 'stray');
  if (part?.name) return [roster.named(part.kind, part.name) ?? []].flat();
  if (part?.program) return ofKind.filter(({ start }) => start?.[0] === part.program);
  const inFile = roster.parts.filter(
    (one) => file && one.file === file && !one.owner && (!part || one.kind === part.kind),
  );
  return inFile.length > 0 ? inFile : ofKind;
}

/** Each once, with the parts that it is about. Those about a file of another plugin are left out. */
export function placeDiagnostics(all: Diagnostic[], roster: Roster): Observation['diagnostics'] {
  return distinct(all).flatMap((diagnostic) => {
    const file = diagnostic.file && roster.sourceOf(diagnostic.file);
    const parts = partsAbout(diagnostic, file, roster).map(({ id }) => id);
    if (parts.length === 0 && (diagnostic.part ?? (diagnostic.file && !file))) return [];
    return { ...diagnostic, file, line: file ? lineOf(diagnostic, file) : undefined, parts };
  });
}

/** Every path into the plugin starts at `checkedDir`, and those into the workspace have a name in its place. */
export function inAuthorsTerms<Seen>(
  seen: Seen,
  places: Placement[],
  checkedDir: string,
  folders: Folders,
): Seen {
  const spellings = new Map<string, string>([
    [folders.projectDir, '<project>'],
    [folders.homeDir, '~'],
    [folders.root, '<workspace>'],
    [folders.tempDir, '<temp>'],
    [checkedDir, ''],
    ...places.map(({ from, to }) => [to, pathFrom(checkedDir, from)] as const),
  ]);
  const known = [...spellings.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp(String.raw`(?:file://)?(${known.join('|')})([\\/]|(?![\w.-]))`, 'g');
  return mapStrings(seen, (text) => {
    // A file of the marketplace above the checked folder.
    if (places.some(({ from }) => isWithin(from, text)) && path.isAbsolute(text) && !text.includes('\n'))
      return pathFrom(checkedDir, text) || '.';
    return (
      text
        // Some CLIs name a folder after the project's path.
        .replaceAll(folders.projectDir.replace(/[^A-Za-z0-9]/g, '-'), '<project>')
        .replace(pattern, (_, dir: string, slash: string) =>
          spellings.get(dir) ? spellings.get(dir) + slash : slash ? '' : '.',
        )
        .replace(/http:\/\/127\.0\.0\.1:\d+\/plugins\/[\w-]+\.git/g, '<repository>')
    );
  });
}
