// Has npm put one package in a folder of its own, with the settings of the project that the user is in.
import path from 'node:path';
import { fs } from '../libraries/lazy.js';
import type { RunSettings } from '../settings/settings.js';
import { asString, messageOf } from '../text/json.js';
import { type Held, holdOn, scriptedIn } from './install-scripts.js';
import { npm } from './npm.js';
import { type NpmProject, npmProject, withoutSettings } from './npm-project.js';

/** What a project may have set for its own packages, and would leave a CLI incomplete. */
const WHOLE = [
  '--global=false',
  '--bin-links',
  '--engine-strict=false',
  '--package-lock-only=false',
  '--install-strategy=hoisted',
];

/**
 * With `--prefix`, npm looks for the project's .npmrc and for the global one in that folder. Gives the flags that
 * lead it to the real ones. Neither is copied, so not even a killed install leaves a token behind. With no link, each
 * file moves down one rank, and the global one drops out.
 */
async function lendSettings({ cwd, config }: NpmProject, link?: string): Promise<string[]> {
  const own = path.join(cwd, '.npmrc');
  const [user, global] = [asString(config['userconfig']), asString(config['globalconfig'])];
  const flags = (userconfig: string, globalconfig: string): string[] => [
    ...(userconfig && [`--userconfig=${userconfig}`]),
    ...(globalconfig && [`--globalconfig=${globalconfig}`]),
  ];
  if (own === user || !fs.existsSync(own)) return flags(user, global);
  if (!link) return flags(own, user);
  return fs.symlink(own, link).then(
    () => flags(user, global),
    // Windows lets few users make a link.
    () => flags(own, user),
  );
}

/** The script of opencode starts the CLI, which would make its folders and a log in the user's home. */
const ownFolders = (dir: string): NodeJS.ProcessEnv =>
  Object.fromEntries(['CONFIG', 'CACHE', 'DATA', 'STATE'].map((kind) => [`XDG_${kind}_HOME`, dir]));

/** Gives the packages whose install scripts were not run. */
export async function download(
  folder: string,
  { name, version, fetchesProgram }: { name: string; version: string; fetchesProgram?: boolean },
  settings: RunSettings,
  stop?: AbortSignal,
): Promise<Held[]> {
  const project = await npmProject(settings);
  const writeManifest = (more = {}): Promise<void> =>
    fs.outputJson(
      path.join(folder, 'package.json'),
      { private: true, dependencies: { [name]: version }, ...more },
      { spaces: 2 },
    );
  await writeManifest();

  const [link, aside] = [path.join(folder, '.npmrc'), path.join(folder, '.home')];
  const optional = fetchesProgram ? '--omit=optional' : '--include=optional';
  const place = ['--prefix', folder, ...WHOLE, optional];
  const lent = await lendSettings(project, link);
  // npx exports allow-scripts, and an install refuses it as a variable.
  const options = { cwd: project.cwd, env: withoutSettings(project.env, 'allow-scripts'), stop };
  try {
    await npm(['install', '--ignore-scripts', ...place, ...lent], settings, options).catch(
      (error: unknown) => {
        const advice = /ETARGET/.test(messageOf(error))
          ? `\nTo list the versions, run: npm view ${name} versions`
          : '';
        throw new Error(messageOf(error) + advice, { cause: error });
      },
    );

    const scripted = scriptedIn(folder);
    const held = scripted.flatMap((one) => holdOn(one, name, project) ?? []);
    const allowScripts = Object.fromEntries(
      scripted.map((one) => [one.name, !held.some((other) => other.name === one.name)]),
    );
    const allowed = Object.keys(allowScripts).filter((one) => allowScripts[one]);
    if (allowed.length > 0) {
      await writeManifest({ allowScripts });
      // An npm that a script starts has a project of its own, and so does not see the link.
      const forScripts = fetchesProgram ? await lendSettings(project) : lent;
      const env = { ...options.env, ...ownFolders(aside) };
      await npm(['rebuild', ...allowed, ...place, ...forScripts], settings, { ...options, env });
    }
    return held;
  } finally {
    for (const file of [link, aside]) await fs.rm(file, { recursive: true, force: true });
  }
}
