// Which plugins differ from a commit. The working tree counts, with the files that git would add.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { settingsIn } from '../files/data.js';
import { isWithin, pathFrom, realPathOf } from '../files/paths.js';
import type { Plugin } from '../plugin/find.js';
import { MARKETPLACES } from '../plugin/marketplace.js';
import { asObject, asObjects, type JsonObject, parseJson } from '../text/json.js';
import { askGit, topOf } from '../workspace/git-files.js';
import { TERMS_FILE } from './promises/read.js';

export class Changes {
  /** Real paths. */
  readonly #files: string[];
  /** Each marketplace of the checked folder that differs, as it was and as it is. */
  readonly #listings: [JsonObject, JsonObject][];
  readonly #hasNewTerms: boolean;

  constructor(dir: string, ref: string) {
    const top = topOf(dir);
    if (!top) throw new Error(`--changed needs a git repository, and ${dir} is in none.`);
    const commit = askGit(top, [
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${ref}^{commit}`,
    ])?.trim();
    if (!commit)
      throw new Error(
        `--changed: git does not know ${ref} here. Correct it, or fetch it. On GitHub, give actions/checkout \`fetch-depth: 0\`.`,
      );
    const lists = [
      ['diff', '-z', '--name-only', '--no-renames', '--no-ext-diff', commit, '--'],
      ['ls-files', '-z', '--others', '--exclude-standard'],
    ].map((args) => askGit(top, args));
    if (lists.includes(undefined))
      throw new Error(`git cannot compare with ${ref}. \`git diff ${commit}\` shows why.`);
    this.#files = lists.flatMap((list) => list?.match(/[^\0]+/g) ?? []).map((name) => path.join(top, name));

    const at = (name: string): string => path.join(fs.realpathSync(dir), name);
    this.#hasNewTerms = this.#files.includes(at(TERMS_FILE));
    this.#listings = MARKETPLACES.map(at)
      .filter((file) => this.#files.includes(file))
      .map((file) => {
        const before = askGit(top, ['cat-file', 'blob', `${commit}:${pathFrom(top, file)}`]) ?? '';
        return [asObject(parseJson(before.trimStart())), settingsIn(file)];
      });
  }

  /** Whether a marketplace now says something else about this plugin, or about all. */
  hasEntry(name: string): boolean {
    const about = ({ plugins, name: own, metadata }: JsonObject): unknown[] => [
      own,
      asObject(metadata)['pluginRoot'],
      asObjects(plugins).filter((entry) => entry['name'] === name),
    ];
    return this.#listings.some(([before, now]) => !isDeepStrictEqual(about(before), about(now)));
  }

  /** A plugin differs also by what it depends on, and by what its links lead to. */
  has(plugin: Plugin): boolean {
    const all = [plugin, ...plugin.dependencies];
    if (this.#hasNewTerms || all.some(({ name }) => this.hasEntry(name))) return true;
    const places = new Set(all.flatMap(({ dir }) => (dir && realPathOf(dir)) ?? []));
    for (const place of places) {
      // A submodule differs as a whole.
      if (this.#files.some((file) => isWithin(place, file) || isWithin(file, place))) return true;
      for (const file of plugin.repository.filesAt(place)) {
        if (!fs.lstatSync(file).isSymbolicLink()) continue;
        places.add(realPathOf(file) ?? path.resolve(path.dirname(file), fs.readlinkSync(file)));
      }
    }
    return false;
  }
}
