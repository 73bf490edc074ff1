// A CLI whose major versions take different plugins is tried in those that the plugin is written for.
import type { ChosenAgents, PluginRequest } from '../child-run/request.js';
import { majorsFor } from '../plugin/find.js';
import { locateCli } from '../providers/locate.js';
import type { Provider } from '../providers/provider.js';
import { atItsMajor, BUILT_IN_PROVIDERS, labelOf, majorOf, nameIn, pinOf } from '../providers/registry.js';
import { asInstalled } from '../scenario/major.js';
import { distinct } from '../text/json.js';

type Chosen = ChosenAgents['agents'][number];

async function otherMajor(one: Provider, { rootDir, settings }: PluginRequest): Promise<Chosen> {
  const provider = await asInstalled(atItsMajor(one), rootDir, settings);
  const located = locateCli(provider, rootDir, settings);
  return 'file' in located
    ? { provider, version: located.version }
    : { provider, missing: `The plugin is written for ${one.name} ${majorOf(one)}, and ${located.missing}` };
}

/** `isNamed` says that nobody but these agents is to be tried. One with a version is taken at its word. */
export async function withMajors(
  agents: Chosen[],
  request: PluginRequest,
  isNamed: boolean,
): Promise<Chosen[]> {
  const { dir } = request;
  const all: Chosen[] = [];
  for (const agent of agents) {
    const wanted = pinOf(agent.provider) ? [] : majorsFor(dir, agent.provider);
    if (wanted.length === 0) all.push(agent);
    for (const one of wanted)
      all.push(majorOf(one) === majorOf(agent.provider) ? agent : await otherMajor(one, request));
  }
  // The advice for a CLI that is left out leads to its oldest major version.
  const leftOut = BUILT_IN_PROVIDERS.filter(({ name }) => !agents.some((one) => one.provider.name === name));
  for (const provider of isNamed ? [] : leftOut) {
    for (const one of majorsFor(dir, provider).filter((other) => other !== provider))
      all.push(await otherMajor(one, request));
  }
  return distinct(all, ({ provider }) => labelOf(provider));
}

/** The agents that were asked for and are not installed. One major version does for a name that has none. */
export function lackingAmong(agents: Chosen[], named: string[] = []): string[] {
  const hasRun = (name: string): boolean => agents.some((one) => one.provider.name === name && !one.missing);
  return agents
    .filter(({ provider, missing }) => missing && named.some((word) => nameIn(word) === provider.name))
    .filter(
      ({ provider }) => (pinOf(provider) && named.includes(labelOf(provider))) || !hasRun(provider.name),
    )
    .map(({ provider }) => labelOf(provider));
}
