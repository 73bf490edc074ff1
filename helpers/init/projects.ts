// Which agent CLIs a user's config is to run on.
import path from 'node:path';
import { textIn } from '../files/text.js';
import { entriesIn } from '../files/walk.js';
import { locateCli } from '../providers/locate.js';
import { BUILT_IN_PROVIDERS, nameIn, providerOf } from '../providers/registry.js';
import type { RunSettings } from '../settings/settings.js';

const CONFIG = /^(playwright|fleetwright)\.config\.[cm]?[jt]s$/;

/** That of the fleetwright tests comes first. Beside a Playwright config for other tests, it has a name of its own. */
export const configsIn = (rootDir: string): string[] =>
  entriesIn(rootDir).filter((file) => CONFIG.test(path.basename(file)));

export const isInstalled = (agent: string, rootDir: string, settings: RunSettings): boolean =>
  'file' in locateCli(providerOf(agent), rootDir, settings);

/** The CLIs that were named, else those that are installed, else Claude Code. */
export function chooseAgents(named: string[], isThere: (agent: string) => boolean): string[] {
  const found = named.length > 0 ? named : BUILT_IN_PROVIDERS.map(({ name }) => name).filter(isThere);
  return found.length > 0 ? found : ['claude'];
}

/** Advice for each config that lists its providers and has no word of these. Its tests would not run on them. */
export function unlistedAdvice(words: string[], rootDir: string): string[] {
  const names = [...new Set(words.map(nameIn))];
  return configsIn(rootDir).flatMap((file) => {
    const text = textIn(file);
    const unlisted = names.filter((name) => !new RegExp(`\\b${name}\\b`).test(text));
    if (unlisted.length === 0 || !text.includes('providerProjects([')) return [];
    const listed = unlisted.map((name) => `'${name}'`).join(', ');
    return `To run tests on ${unlisted.join(', ')}, add ${listed} to providerProjects([…]) in ${path.basename(file)}.`;
  });
}
