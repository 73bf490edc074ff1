// macOS and Windows find a file whatever the case of its name, and Linux does not. Names are compared here as they are
// listed, so the answer is the same on every system.
import path from 'node:path';
import { entriesIn, walk } from '../files/walk.js';
import type { Plugin } from './find.js';
import { isShipped, pathsNamedBy } from './parts.js';
import { SKILL_FILE } from './skills.js';

/** The path as it is stored, where that differs from `file` in case alone. `file` lies in `dir`. */
export function storedInOtherCase(dir: string, file: string): string | undefined {
  let stored: string | undefined = dir;
  for (const name of path.relative(dir, file).split(path.sep)) {
    const wanted: string = path.join(stored, name);
    const entries = entriesIn(stored);
    stored = entries.includes(wanted)
      ? wanted
      : entries.find((one) => one.toLowerCase() === wanted.toLowerCase());
    if (!stored) return undefined;
  }
  return stored === file ? undefined : stored;
}

/** The places where a CLI looks for parts, and which hold some under a name in another case. */
export function miscasedParts(plugin: Plugin): { file: string; wanted: string }[] {
  const { dir, layout } = plugin;
  const placesOf = (entries: unknown[] = []): string[] =>
    pathsNamedBy(entries).map((one) => path.resolve(dir, one));
  const skills = placesOf(layout.skills).flatMap((top) => [top, ...entriesIn(top)]);
  const usual = [
    ...placesOf(Object.values(layout).flat()),
    ...skills.map((one) => path.join(one, SKILL_FILE)),
  ];
  // A program's own source may lie in such as Commands/.
  const holdsParts = (place: string): boolean =>
    [place, ...walk(place)].some(
      (one) => /(?<!README)\.(md|json|toml)$/i.test(one) && isShipped(plugin, one),
    );
  return [...new Set(usual)].flatMap((wanted) => {
    const file = storedInOtherCase(dir, wanted);
    return file && holdsParts(file) ? { file, wanted } : [];
  });
}
