import fs from 'node:fs';
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { textIn } from '../files/text.js';
import { findInstalled, findOnPath } from '../process/command.js';
import { readRunSettings } from '../settings/settings.js';
import { asObject, isObject, parseJson } from '../text/json.js';
import { forPlugin } from './for-plugin.js';
import { type Origin, origin } from './origin.js';
import { takersOf } from './plugin.js';
import { chooseAgents, isInstalled, unlistedAdvice } from './projects.js';
import { Site } from './site.js';
import { buildAdvice, installAdvice, type Start } from './start.js';
import { AGENT_TEST, PROGRAM_TEST } from './templates.js';
import { addTests } from './tests.js';
import { binOf, packageManagerOf } from './toolchain.js';

export interface InitOptions {
  /** The agent CLIs that the user has named. */
  named?: string[];
  program?: string;
  /** Write a provider for the program too. */
  provider?: boolean;
  /** Give a plugin a Playwright project too. */
  tests?: boolean;
  /** Where fleetwright is to be installed from. */
  from?: Origin;
}

async function forProject(start: Start, hasProvider: boolean): Promise<string[]> {
  const { site, named, bin, manifest, build, isThere } = start;
  if (!manifest && !bin && named.length === 0) {
    throw new Error(
      `There is no package.json in ${site.dir}, and no program that init knows. Run this in your project's folder, name the program (init --program bin/my-cli), or name agent CLIs (init claude)`,
    );
  }
  const agents = bin && named.length === 0 ? [] : chooseAgents(named, isThere);
  const specs = { 'first.spec.ts': bin ? PROGRAM_TEST : AGENT_TEST };
  const { run, notes, next } = await addTests(site, { dir: site.dir, bin, agents, hasProvider, specs });
  site.addWorkflow({ agents, tests: { ...run, build } });
  return [
    ...notes,
    ...(bin ? [] : installAdvice(agents, start, run.manager.exec)),
    ...unlistedAdvice(named, site.dir),
    ...buildAdvice(start),
    `Next: ${next}`,
  ];
}

/** Sets a plugin up for `check`, and any other project for tests. Says what it did. */
export async function init(
  rootDir: string,
  { named = [], program, provider = false, tests = false, from = origin() }: InitOptions = {},
  settings = readRunSettings(),
): Promise<string[]> {
  const manifestFile = path.join(rootDir, 'package.json');
  const manifest = fs.existsSync(manifestFile) ? (parseJson(textIn(manifestFile)) ?? null) : undefined;
  if (manifest !== undefined && !isObject(manifest))
    throw new Error('package.json is not valid JSON. Correct it, and run this again.');
  const file = program && `./${pathFrom(rootDir, path.resolve(rootDir, program))}`;
  const bin = file ? { name: path.basename(file), file } : binOf(rootDir, manifest ?? {});
  const hasScript = !!asObject(manifest?.['scripts'])['build'];
  const command =
    findInstalled('fleetwright', rootDir) ?? findOnPath('fleetwright', settings.inherited['PATH'] ?? '');
  const start: Start = {
    ...{ site: new Site(rootDir, from, settings), named: [...new Set(named)], bin, manifest },
    build: bin?.build ?? (hasScript ? `${packageManagerOf(rootDir).run} build` : undefined),
    isThere: (agent) => isInstalled(agent, rootDir, settings),
    hasCommand: !!command && !command.includes('_npx'),
  };
  // A wrong name throws before anything is written.
  for (const agent of named) start.isThere(agent);
  if (provider && !bin)
    throw new Error(
      '--provider is for a program, and init has found none. Name it: init --provider --program bin/my-cli',
    );
  const takers = provider ? [] : takersOf(rootDir);
  const notes = await (takers.length > 0
    ? forPlugin(start, takers, tests || !!program)
    : forProject(start, provider));
  return [...start.site.lines, '', ...notes];
}
