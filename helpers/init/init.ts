import fs from 'node:fs';
import path from 'node:path';
import { TERMS_FILE } from '../check/promises/read.js';
import { pathFrom } from '../files/paths.js';
import { readText, textIn } from '../files/text.js';
import { commandLine, findInstalled, findOnPath } from '../process/command.js';
import { builtIn } from '../providers/registry.js';
import { readRunSettings } from '../settings/settings.js';
import { asObject, isObject, type JsonObject, parseJson } from '../text/json.js';
import { slug } from '../workspace/folders.js';
import { type Origin, origin, ownPackage } from './origin.js';
import { isMadeFor, needsBuild, skillIn, takersOf, termsFile } from './plugin.js';
import { chooseAgents, configsIn, isInstalled, unlistedAdvice } from './projects.js';
import { Site } from './site.js';
import { AGENT_TEST, pluginTest, PROGRAM_TEST } from './templates.js';
import { addTests } from './tests.js';
import { type Bin, binOf, packageManagerOf } from './toolchain.js';

const SCHEMA = 'fleetwright.schema.json';

export interface InitOptions {
  /** The agent CLIs that the user has named. */
  named?: string[];
  program?: string;
  /** Give a plugin a Playwright project too. */
  tests?: boolean;
  /** Where fleetwright is to be installed from. */
  from?: Origin;
}

/** What both kinds of set-up start from. */
interface Start {
  site: Site;
  named: string[];
  bin: Bin | undefined;
  manifest: JsonObject | undefined;
  /** The command that builds the folder. */
  build: string | undefined;
  isThere: (agent: string) => boolean;
  /** `npx fleetwright` finds this project's command, and not only for as long as npx runs. */
  hasCommand: boolean;
}

const installAdvice = (agents: string[], { isThere }: Start, exec: string): string[] => {
  const missing = agents.filter((name) => !isThere(name));
  return missing.length > 0
    ? [`Install what is missing: ${exec} fleetwright install ${missing.join(' ')}`]
    : [];
};

const buildAdvice = ({ site, bin, build }: Start): string[] =>
  bin && !fs.existsSync(path.join(site.dir, bin.file))
    ? [`${bin.file} does not exist yet. Build it first${build ? `: ${build}` : '.'}`]
    : [];

async function forProject(start: Start): Promise<string[]> {
  const { site, named, bin, manifest, build, isThere } = start;
  if (!manifest && !bin && named.length === 0) {
    throw new Error(
      `There is no package.json in ${site.dir}, and no program that init knows. Run this in your project's folder, name the program (init --program bin/my-cli), or name agent CLIs (init claude)`,
    );
  }
  const agents = bin && named.length === 0 ? [] : chooseAgents(named, isThere);
  const specs = { 'first.spec.ts': bin ? PROGRAM_TEST : AGENT_TEST };
  const { run, notes, next } = await addTests(site, { dir: site.dir, bin, agents, specs });
  site.addWorkflow({ agents, tests: { ...run, build } });
  return [
    ...notes,
    ...(bin ? [] : installAdvice(agents, start, run.manager.exec)),
    ...unlistedAdvice(named, site.dir),
    ...buildAdvice(start),
    `Next: ${next}`,
  ];
}

/** Claude Code installs the packages of a plugin for each of its users, so the tests get a folder and a package of their own. */
function testsDirOf({ top }: Site): string {
  const isFree = (dir: string): boolean =>
    !fs.existsSync(dir) || configsIn(dir).some((file) => textIn(file).includes('fleetwright'));
  return [path.join(top, 'e2e')].find(isFree) ?? path.join(top, 'e2e-agents');
}

async function forPlugin(
  start: Start,
  all: ReturnType<typeof takersOf>,
  hasTests: boolean,
): Promise<string[]> {
  const { site, named, bin, manifest, build, isThere } = start;
  const able = all.map(({ provider }) => provider.name);
  const nameOf = (agent: string): string => builtIn(agent).provider.name;
  const unable = named.filter((agent) => !able.includes(nameOf(agent)));
  if (unable.length > 0 && unable.length === named.length)
    throw new Error(
      `${unable.join(', ')} cannot install anything from this folder. Name some of ${able.join(', ')}.`,
    );
  const likely = all.flatMap((taker) =>
    isMadeFor(taker) || isThere(taker.provider.name) ? taker.provider.name : [],
  );
  const agents =
    named.length > 0
      ? named.filter((one) => !unable.includes(one))
      : likely.length > 0
        ? likely
        : able.slice(0, 1);
  const names = [...new Set(agents.map(nameOf))];
  const takers = all.filter(({ provider }) => names.includes(provider.name));

  const schema = path.join(site.top, '.github', SCHEMA);
  site.create(path.join(site.dir, TERMS_FILE), termsFile(takers, names, pathFrom(site.dir, schema)));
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
    check: { dir: own.dir, tools, packages: hasPackages ? own : undefined },
    tests: tests?.run,
  });
  return [
    ...(unable.length > 0
      ? [`Left out: ${unable.join(', ')}, which cannot install anything from this folder.`]
      : []),
    // It comes first: until then, npx would look for the name on npm.
    ...(start.hasCommand
      ? []
      : [
          `Install the command: ${commandLine('npm', ['install', '-g', await site.fleetwrightFrom(site.dir)])}`,
        ]),
    `The check runs on ${names.join(', ')}. The list is in ${TERMS_FILE}, with examples of promises.`,
    ...(tests
      ? [...tests.notes, ...buildAdvice(start)]
      : ['For a Playwright project too: npx fleetwright init --tests']),
    ...installAdvice(agents, start, 'npx'),
    'Next: npx fleetwright check',
    ...(tests ? [`Then: ${tests.next}`] : []),
  ];
}

/** Sets a plugin up for `check`, and any other project for tests. Says what it did. */
export async function init(
  rootDir: string,
  { named = [], program, tests = false, from = origin() }: InitOptions = {},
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
  const takers = takersOf(rootDir);
  const notes = await (takers.length > 0 ? forPlugin(start, takers, tests || !!program) : forProject(start));
  return [...start.site.lines, '', ...notes];
}
