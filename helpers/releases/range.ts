// The releases of a CLI between two of them, as the user's registry lists them.
import { semver } from '../libraries/lazy.js';
import type { NpmSource } from '../providers/cli.js';
import type { CliProvider } from '../providers/provider.js';
import type { RunSettings } from '../settings/settings.js';
import { asObject, asString, type JsonObject, messageOf, parseJson, stringsIn } from '../text/json.js';
import { npm } from './npm.js';
import { npmProject } from './npm-project.js';

export interface Range {
  good: string;
  bad: string;
  /** In order, and without previews. */
  between: string[];
}

async function listing(name: string, settings: RunSettings): Promise<JsonObject> {
  const project = await npmProject(settings);
  const printed = await npm(['view', name, 'versions', 'dist-tags', '--json'], settings, project).catch(
    (error: unknown) => {
      throw new Error(`The releases of ${name} cannot be listed: ${messageOf(error)}`, { cause: error });
    },
  );
  return asObject([parseJson(printed)].flat()[0]);
}

/** Each end is a version, or a tag such as `latest`. */
export async function rangeOf(
  { name, cli }: CliProvider,
  ends: Pick<Range, 'good' | 'bad'>,
  settings: RunSettings,
): Promise<Range> {
  const { package: current, earlier } = cli.npm as NpmSource;
  const own = await listing(current, settings);
  const versionOf = (end: keyof typeof ends): string =>
    semver.clean(ends[end], { loose: true }) ?? asString(asObject(own['dist-tags'])[ends[end]]);
  const [good, bad] = [versionOf('good'), versionOf('bad')];
  const isEarly = earlier && [good, bad].some((version) => version && semver.lte(version, earlier.last));
  const older = isEarly ? await listing(earlier.package, settings) : {};
  const all = semver.sort([...new Set(stringsIn([own['versions'], older['versions']]))]);

  for (const [end, version] of [
    ['good', good],
    ['bad', bad],
  ] as const) {
    if (all.includes(version)) continue;
    const near = version && [
      all.findLast((one) => semver.lt(one, version)),
      all.find((one) => semver.gt(one, version)),
    ];
    const advice = near
      ? `The nearest: ${near.filter(Boolean).join(', ')}`
      : `Give a whole version, or latest`;
    throw new Error(`--${end} is ${ends[end]}, and the registry has no such release of ${name}. ${advice}.`);
  }
  if (!semver.lt(good, bad))
    throw new Error(`--good is ${good}, and must be an earlier release than --bad, which is ${bad}.`);
  const between = all.slice(all.indexOf(good) + 1, all.indexOf(bad)).filter((one) => !semver.prerelease(one));
  return { good, bad, between };
}
