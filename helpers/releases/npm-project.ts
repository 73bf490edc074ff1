// The project that the user is in, as npm sees it. Its settings hold for what npm does for them elsewhere.
import path from 'node:path';
import { fs } from '../libraries/lazy.js';
import { selfAndAncestors } from '../files/paths.js';
import type { RunSettings } from '../settings/settings.js';
import { asObject, type JsonObject, parseJson } from '../text/json.js';
import { npm } from './npm.js';

export interface NpmProject {
  /** The folder of its .npmrc. npm runs there, since it takes a relative `cafile` from where it runs. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The settings of all files and variables together. npm leaves the tokens out. */
  config: JsonObject;
}

const PATH_SETTINGS = ['userconfig', 'globalconfig', 'cache', 'cafile'];

/** The setting that a variable stands for: `allow-scripts` for `NPM_CONFIG_ALLOW_SCRIPTS`. */
const settingOf = (variable: string): string =>
  /^npm_config_(.+)/.exec(variable.toLowerCase())?.[1]?.replaceAll('_', '-') ?? '';

/** `env` without the variables of these settings, however they are spelt. */
export function withoutSettings(env: NodeJS.ProcessEnv, ...names: string[]): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([variable]) => !names.includes(settingOf(variable))));
}

/** The runner's variables, for an npm in another folder. */
function portable(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const entries = Object.entries(env).flatMap(([variable, value]): [string, string | undefined][] => {
    const setting = settingOf(variable);
    if (!PATH_SETTINGS.includes(setting) || !value || /^(~|\$\{)/.test(value)) return [[variable, value]];
    // In a subfolder, npx exports the project's relative `cafile` as a path that leads nowhere.
    return setting === 'cafile' && !fs.existsSync(value) ? [] : [[variable, path.resolve(value)]];
  });
  return Object.fromEntries(entries);
}

/** npm knows the root of its own workspaces, and of Yarn's, but not of pnpm's. */
function folderOfNpmrc(prefix: string): string {
  const has = (dir: string, file: string): boolean => fs.existsSync(path.join(dir, file));
  if (has(prefix, '.npmrc')) return prefix;
  return selfAndAncestors(prefix).find((dir) => has(dir, 'pnpm-workspace.yaml')) ?? prefix;
}

async function ask(settings: RunSettings): Promise<NpmProject> {
  // With `workspaces=true` in an .npmrc, npm would refuse each of our commands.
  const env = {
    ...withoutSettings(portable(settings.runnerEnv), 'workspaces'),
    npm_config_workspaces: 'null',
  };
  const cwd = folderOfNpmrc((await npm(['prefix', '--global=false'], settings, { env })).trim());
  const printed = await npm(['config', 'list', '--json', '--global=false'], settings, { cwd, env });
  return { cwd, env, config: asObject(parseJson(printed)) };
}

const asked = new WeakMap<RunSettings, Promise<NpmProject>>();

/** npm is asked once, however many releases a command installs. */
export function npmProject(settings: RunSettings): Promise<NpmProject> {
  const project = asked.get(settings) ?? ask(settings);
  asked.set(settings, project);
  return project;
}
