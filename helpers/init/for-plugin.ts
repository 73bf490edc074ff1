// Sets a plugin up for `check`, with no package in its folder.
import fs from 'node:fs';
import path from 'node:path';
import { readTerms, TERMS_FILE } from '../check/promises/read.js';
import { pathFrom } from '../files/paths.js';
import { readText, textIn } from '../files/text.js';
import { commandLine } from '../process/command.js';
import { labelOf, nameIn } from '../providers/registry.js';
import { asObject } from '../text/json.js';
import { slug } from '../workspace/folders.js';
import { ownPackage } from './origin.js';
import { isMadeFor, needsBuild, skillIn, type Taker, termsFile } from './plugin.js';
import { configsIn } from './projects.js';
import type { Site } from './site.js';
import { buildAdvice, installAdvice, type Start } from './start.js';
import { pluginTest, PROGRAM_TEST } from './templates.js';
import { addTests } from './tests.js';
import { packageManagerOf } from './toolchain.js';

const SCHEMA = 'fleetwright.schema.json';

/** Claude Code installs the packages of a plugin for each of its users, so the tests get a folder and a package of their own. */
function testsDirOf({ top }: Site): string {
  const isFree = (dir: string): boolean =>
    !fs.existsSync(dir) || configsIn(dir).some((file) => textIn(file).includes('fleetwright'));
  return [path.join(top, 'e2e')].find(isFree) ?? path.join(top, 'e2e-agents');
}

/** npm cannot build a package from git for a global install. */
const commandAdvice = (source: string): string =>
  source.endsWith('.tgz')
    ? `Install the command: ${commandLine('npm', ['install', '-g', source])}`
    : `The command is not installed. In the place of \`npx fleetwright\`, run: ${commandLine('npx', [`--package=${source}`, 'fleetwright'])}`;

export async function forPlugin(start: Start, all: Taker[], hasTests: boolean): Promise<string[]> {
  const { site, bin, manifest, build, isThere } = start;
  const listed = readTerms(site.dir).agents;
  const named = start.named.length > 0 ? start.named : (listed ?? []);
  const able = all.map(({ provider }) => labelOf(provider));
  const unable = named.filter((agent) => !able.map(nameIn).includes(nameIn(agent)));
  if (unable.length > 0 && unable.length === named.length)
    throw new Error(
      `${unable.join(', ')} cannot install anything from this folder. Name some of ${able.join(', ')}.`,
    );
  const likely = all.flatMap((taker) =>
    isMadeFor(taker) || isThere(taker.provider.name) ? labelOf(taker.provider) : [],
  );
  // A bare name stands for each major version that the plugin is written for.
  const ableFor = (agent: string): string[] =>
    agent === nameIn(agent) || unable.includes(agent) ? able.filter((one) => nameIn(one) === agent) : [agent];
  const agents = named.length > 0 ? named.flatMap(ableFor) : likely.length > 0 ? likely : able.slice(0, 1);
  const names = [...new Set(agents.map(nameIn))];
  const takers = all.filter(({ provider }) => names.includes(provider.name));

  const schema = path.join(site.top, '.github', SCHEMA);
  const terms = path.join(site.dir, TERMS_FILE);
  const where = fs.existsSync(terms) ? '' : ` The list is in ${TERMS_FILE}, with examples of promises.`;
  site.create(terms, termsFile(takers, names, pathFrom(site.dir, schema)));
  site.create(schema, readText(path.join(ownPackage().dir, SCHEMA)));
  const tools = [
    `@playwright/test@${ownPackage('@playwright/test').version}`,
    await site.fleetwrightFrom(site.top),
  ];

  const dir = testsDirOf(site);
  const specs = {
    [site.dir === site.top ? 'plugin.spec.ts' : `${slug(path.basename(site.dir))}.spec.ts`]: pluginTest(
      pathFrom(dir, site.dir),
      skillIn(takers),
    ),
    ...(bin && { 'first.spec.ts': PROGRAM_TEST }),
  };
  const program = bin && { ...bin, file: pathFrom(dir, path.join(site.dir, bin.file)) };
  const tests = hasTests ? await addTests(site, { dir, bin: program, agents, specs }) : undefined;

  const isBuilt = needsBuild(takers) || (hasTests && !!bin);
  const manager = packageManagerOf(site.dir);
  // A new lock file would count as one that the plugin ships.
  const install = manager.install.replace(/^npm install$/, '$& --no-package-lock');
  const own = {
    dir: site.fromTop(site.dir),
    manager: { ...manager, install },
    build: isBuilt ? build : undefined,
  };
  const hasPackages =
    !!own.build ||
    Object.keys({ ...asObject(manifest?.['dependencies']), ...asObject(manifest?.['peerDependencies']) })
      .length > 0;
  site.addWorkflow({
    agents,
    // The check must ask for just what the workflow has installed.
    check: {
      dir: own.dir,
      agents: listed && String(listed) !== String(names) ? names : undefined,
      tools,
      packages: hasPackages ? own : undefined,
    },
    tests: tests?.run,
  });
  return [
    ...(unable.length > 0
      ? [`Left out: ${unable.join(', ')}, which cannot install anything from this folder.`]
      : []),
    // It comes first: until then, npx would look for the name on npm.
    ...(start.hasCommand ? [] : [commandAdvice(await site.fleetwrightFrom(site.dir))]),
    `The check runs on ${names.join(', ')}.${where}`,
    ...(tests
      ? [...tests.notes, ...buildAdvice(start)]
      : ['For a Playwright project too: npx fleetwright init --tests']),
    ...installAdvice(agents, start, 'npx'),
    'Next: npx fleetwright check',
    ...(tests ? [`Then: ${tests.next}`] : []),
  ];
}
