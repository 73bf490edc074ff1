import path from 'node:path';
import { jsonIn } from '../files/data.js';
import { textIn } from '../files/text.js';
import { fs } from '../libraries/lazy.js';
import { findPlugins, type Plugin } from '../plugin/find.js';
import { skillFolders } from '../plugin/parts.js';
import { readSkill } from '../plugin/skills.js';
import { commandLine, findInstalled } from '../process/command.js';
import { BUILT_IN_PROVIDERS } from '../providers/registry.js';
import { readRunSettings } from '../settings/settings.js';
import { asObject, isObject, parseJson } from '../text/json.js';
import { origin } from './origin.js';
import { chooseAgents, unlistedAdvice } from './projects.js';
import { AGENT_TEST, configFile, IGNORED, pluginTest, PROGRAM_TEST, workflowFile } from './templates.js';
import { binOf, packageManagerOf } from './toolchain.js';

/** What the first test of a plugin needs, if the folder is one. */
function pluginIn(rootDir: string): { skill: string | undefined } | undefined {
  const plugins = BUILT_IN_PROVIDERS.flatMap((provider): Plugin[] => {
    try {
      return findPlugins(rootDir, provider).plugins;
    } catch {
      return [];
    }
  });
  // Any project may have a folder named commands or extensions.
  const isSure = ({ dir, format }: Plugin): boolean =>
    !format ||
    dir !== rootDir ||
    (format.claims?.(dir, jsonIn(path.join(dir, format.manifest))) ??
      fs.existsSync(path.join(dir, format.manifest)));
  if (!plugins.some(isSure)) return undefined;
  return {
    skill: plugins
      .flatMap(skillFolders)
      .map(readSkill)
      .find(({ isUserOnly }) => !isUserOnly)?.names[0],
  };
}

function addIgnoreLines(file: string): string {
  const text = textIn(file);
  const bare = (line: string): string => line.trim().replace(/^\/|\/$/g, '');
  const missing = IGNORED.filter((line) => !text.split('\n').map(bare).includes(bare(line)));
  if (missing.length === 0) return 'kept     .gitignore';
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  fs.appendFileSync(
    file,
    (text && !text.endsWith('\n') ? ending : '') + missing.map((line) => line + ending).join(''),
  );
  return `added    ${missing.join(' ')} to .gitignore`;
}

/** Sets a project up for the `named` agent CLIs, or else for its own program or the installed CLIs. Says what it did. */
export function init(
  rootDir: string,
  named: string[] = [],
  settings = readRunSettings(),
  program = '',
): string[] {
  const at = (name: string): string => path.join(rootDir, name);
  const plugin = pluginIn(rootDir);
  const hasManifest = fs.existsSync(at('package.json'));
  const manifest = hasManifest ? parseJson(textIn(at('package.json'))) : {};
  if (!isObject(manifest)) throw new Error('package.json is not valid JSON. Correct it, and run this again.');
  const file = `./${path.relative(rootDir, path.resolve(rootDir, program)).replaceAll(path.sep, '/')}`;
  const bin = program ? { name: path.basename(file), file } : binOf(rootDir, manifest);
  if (!hasManifest && !plugin && !bin && named.length === 0) {
    throw new Error(
      `There is no package.json in ${rootDir}, and no program that init knows. Run this in your project's folder, name the program (init --program bin/my-cli), or name agent CLIs (init claude)`,
    );
  }
  const manager = packageManagerOf(rootDir);
  const build = bin?.build ?? (asObject(manifest['scripts'])['build'] ? `${manager.run} build` : undefined);
  const { agents, missing } =
    bin && !plugin && named.length === 0
      ? { agents: [], missing: [] }
      : chooseAgents(named, rootDir, settings);

  // A Playwright config for other tests stays in charge of those, and ours gets a name and a folder of its own.
  const existing = fs.readdirSync(rootDir).find((name) => /^playwright\.config\.[cm]?[jt]s$/.test(name));
  const isForeign = existing !== undefined && !textIn(at(existing)).includes('fleetwright');
  const [config, testDir] = isForeign
    ? ['fleetwright.config.ts', 'e2e-cli']
    : [existing ?? 'playwright.config.ts', 'e2e'];
  const testCommand = `${manager.exec} playwright test${isForeign ? ` -c ${config}` : ''}`;

  const isNew = !fs.existsSync(at(config));
  const files = {
    ...(!hasManifest && { 'package.json': '{\n  "private": true\n}\n' }),
    [config]: configFile(bin, testDir, agents),
    ...((bin ?? !plugin) && { [`${testDir}/first.spec.ts`]: bin ? PROGRAM_TEST : AGENT_TEST }),
    ...(plugin && { [`${testDir}/plugin.spec.ts`]: pluginTest(plugin.skill) }),
    '.github/workflows/e2e.yml': workflowFile({ manager, build, testCommand, agents, isPlugin: !!plugin }),
  };
  const written = Object.entries(files).map(([name, text]) => {
    if (fs.lstatSync(at(name), { throwIfNoEntry: false })) return `kept     ${name}, which exists`;
    fs.outputFileSync(at(name), text, { flag: 'wx' });
    return `created  ${name}`;
  });

  const notes = [
    // It comes first: until then, npx would look for the name on npm.
    (!hasManifest || !findInstalled('fleetwright', rootDir)) &&
      `Add the tools: ${manager.add} ${commandLine('@playwright/test', [origin()])}`,
    isNew && agents.length > 0 && `The tests run on ${agents.join(', ')}. The list is in ${config}.`,
    isNew &&
      !bin &&
      missing.length > 0 &&
      `Install what is missing: ${manager.exec} fleetwright install ${missing.join(' ')}`,
    plugin && `To check every part of the plugin with no test code: ${manager.exec} fleetwright check`,
    ...unlistedAdvice(named, rootDir),
    bin &&
      !fs.existsSync(at(bin.file)) &&
      `${bin.file} does not exist yet. Build it first${build ? `: ${build}` : '.'}`,
  ];
  return [
    ...written,
    addIgnoreLines(at('.gitignore')),
    '',
    ...notes.filter((note) => !!note).map(String),
    `Next: ${testCommand}`,
  ];
}
