// Puts placeholders for what differs between two runs of one test in the text that a model sees.
import fs from 'node:fs';
import path from 'node:path';
import type { Model } from '../model/model.js';
import type { Provider } from '../providers/provider.js';
import { everywhere, type Pattern } from '../text/pattern.js';
import { machinePlaces, Placeholders, type Places } from '../workspace/placeholders.js';

/** Where the programs that call one model run. */
export interface Surroundings {
  /** The test's own paths and addresses, each with its placeholder. */
  places: Record<string, string>;
  /** Where the config file is. */
  rootDir: string;
  /** The agent CLIs that the test has asked for. */
  clis: Map<Provider, { file: string }>;
  provider: Provider | undefined;
}

const known = new WeakMap<Model, Surroundings>();

/** Notes where a model's callers run. `places` and `clis` may grow afterwards. */
export function setSurroundings(model: Model, surroundings: Surroundings): void {
  known.set(model, surroundings);
}

/** What `setSurroundings` was told. */
export function surroundingsOf(model: Model): Surroundings {
  const surroundings = known.get(model);
  if (!surroundings) throw new Error('This model belongs to no scenario, so its folders are unknown.');
  return surroundings;
}

/** A masked secret is as long as the real one, which differs between machines. */
const MASKED_SECRET = /\*{8,}/g;

/** The `node_modules` that a CLI is in, or else its own folder. A `bin` folder is every program's. */
function installFolder(file: string): string[] {
  const folders = path.dirname(fs.realpathSync(file)).split(path.sep);
  const depth = folders.lastIndexOf('node_modules') + 1;
  if (depth > 0) return [folders.slice(0, depth).join(path.sep)];
  return folders.at(-1) === 'bin' ? [] : [folders.join(path.sep)];
}

/** A CLI may write a path as a URL, or with slashes on Windows. */
function placeholdersFor({ places, rootDir, clis }: Surroundings): Placeholders {
  const installs = [...clis.values()].flatMap(({ file }) => installFolder(file));
  const spellings = ([text, name]: [string, string]): Places['machine'] =>
    [encodeURI(text), text.replaceAll('\\', '/'), text].map((spelling) => [spelling, name]);
  const machine = [...machinePlaces(rootDir), ...installs.map((dir): [string, string] => [dir, '<install>'])];
  return new Placeholders({
    machine: machine.flatMap(spellings),
    own: Object.fromEntries(Object.entries(places).flatMap(spellings)),
  });
}

/** Items with nothing but white space or a comma between them are one list. */
function sortLists(text: string, item: RegExp): string {
  const lists: string[][] = [];
  let end: number | undefined;
  for (const { 0: found, index } of text.matchAll(item)) {
    if (end === undefined || /[^\s,]/.test(text.slice(end, index))) lists.push([]);
    lists.at(-1)?.push(found);
    end = index + found.length;
  }
  const sorted = lists.flatMap((list) => list.sort());
  return text.replace(item, () => sorted.shift() ?? '');
}

/** A function that makes a text the same on every run. `masks` are matched after the other placeholders are in. */
export function steadier(surroundings: Surroundings, masks: Pattern[]): (text: string) => string {
  const { values = {}, unordered = [] } = surroundings.provider?.varying ?? {};
  const replacements: [Pattern, string][] = [
    ...Object.entries(values).map(([name, pattern]): [Pattern, string] => [pattern, `<${name}>`]),
    [MASKED_SECRET, '<secret>'],
    ...masks.map((mask): [Pattern, string] => [mask, '<masked>']),
  ];
  const steps = replacements.map(([pattern, placeholder]) => [everywhere(pattern), placeholder] as const);
  const { replace } = placeholdersFor(surroundings);
  const lists = unordered.map((one) => everywhere(one));
  return (text) =>
    lists.reduce(
      sortLists,
      steps.reduce(
        (rest, [pattern, placeholder]) => rest.replace(pattern, (found) => found && placeholder),
        replace(text.replace(/\r\n?/g, '\n')),
      ),
    );
}
