// The Playwright project that `init` writes.
import fs from 'node:fs';
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { textIn } from '../files/text.js';
import { entriesIn } from '../files/walk.js';
import { commandLine, findInstalled } from '../process/command.js';
import { originIn } from './origin.js';
import type { Site } from './site.js';
import { configFile, IGNORED, PROVIDER_TEST, providerFile } from './templates.js';
import { type Bin, packageManagerOf } from './toolchain.js';
import type { Workflow } from './workflow.js';

interface Tests {
  /** Where its package.json and its config lie. */
  dir: string;
  /** With its file from that folder. */
  bin: Bin | undefined;
  agents: string[];
  /** The program gets a provider of its own. */
  hasProvider?: boolean;
  /** The spec files by their names. */
  specs: Record<string, string>;
}

/** Gives what the workflow is to run, and what there is to say. */
export async function addTests(
  site: Site,
  { dir, bin, agents, hasProvider = false, specs }: Tests,
): Promise<{ run: NonNullable<Workflow['tests']>; notes: string[]; next: string }> {
  const at = (name: string): string => path.join(dir, name);
  const isApart = dir !== site.dir;
  // A Playwright config for other tests stays in charge of those, and ours gets a name and a folder of its own.
  const existing = entriesIn(dir)
    .map((file) => path.basename(file))
    .find((name) => /^playwright\.config\.[cm]?[jt]s$/.test(name));
  const isForeign = existing !== undefined && !textIn(at(existing)).includes('fleetwright');
  const [config, testDir] = isForeign
    ? ['fleetwright.config.ts', 'e2e-cli']
    : [existing ?? 'playwright.config.ts', isApart ? 'tests' : 'e2e'];
  const [isNew, hasManifest] = [!site.has(at(config)), fs.existsSync(at('package.json'))];
  const manager = packageManagerOf(dir, isApart && !hasManifest);

  if (!hasManifest) site.create(at('package.json'), '{\n  "private": true\n}\n');
  site.create(at(config), configFile(bin, testDir, agents, hasProvider));
  const own: Tests['specs'] =
    bin && hasProvider ? { 'provider.ts': providerFile(bin), 'provider.spec.ts': PROVIDER_TEST } : {};
  for (const [name, text] of Object.entries({ ...specs, ...own }))
    site.create(at(`${testDir}/${name}`), text);
  site.ignore(dir, IGNORED);

  const inDir = (command: string): string =>
    isApart ? `${commandLine('cd', [pathFrom(site.dir, dir)])} && ${command}` : command;
  const wanted = originIn(dir);
  const isStranded = !!wanted && 'file' in wanted && !site.holds(wanted.file);
  const add = async (): Promise<string> =>
    inDir(`${manager.add} ${commandLine('@playwright/test', [await site.fleetwrightFrom(dir)])}`);
  const notes = [
    // It comes first: until then, npx would look for the name on npm.
    ...(isStranded
      ? [
          `package.json takes fleetwright from a path that a clone lacks. Take it from the repository: ${await add()}`,
        ]
      : []),
    ...(!isStranded && (!hasManifest || !findInstalled('fleetwright', dir))
      ? [`Add the tools: ${await add()}`]
      : []),
    ...(hasProvider ? [`Fill in ${testDir}/provider.ts.`] : []),
    ...(hasProvider && !textIn(at(config)).includes(`${testDir}/provider`)
      ? [`Import its \`provider\` in ${config}, and add: projects: providerProjects([provider])`]
      : []),
    ...(isNew && agents.length > 0
      ? [`The tests run on ${agents.join(', ')}. The list is in ${pathFrom(site.dir, at(config))}.`]
      : []),
  ];
  const command = `${manager.exec} playwright test${isForeign ? ` -c ${config}` : ''}`;
  return { run: { dir: site.fromTop(dir), manager, command }, notes, next: inDir(command) };
}
