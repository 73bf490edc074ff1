// Which plugins are due on which agent, and on what terms.
import path from 'node:path';
import type { ChosenAgents } from '../child-run/request.js';
import { FileError } from '../files/file-error.js';
import { pathFrom } from '../files/paths.js';
import { findPlugins, type Plugin } from '../plugin/find.js';
import { labelOf, nameIn } from '../providers/registry.js';
import { messageOf } from '../text/json.js';
import { Changes } from './changes.js';
import type { Finding } from './finding.js';
import type { Due } from './job.js';
import { readTerms, TERMS_FILE } from './promises/read.js';
import { joinTerms, type Promised, type Terms } from './promises/terms.js';
import { onlyRow, type Verdict } from './result.js';

export interface Selection {
  /** Only the plugins that differ from this commit. */
  changed?: string;
  /** `index` starts at 1. */
  shard?: { index: number; total: number };
}

/** What one agent is to do. */
export interface AgentPlan {
  due: Due[];
  /** What is known without a run, by the name of the plugin. */
  settled: [string, Verdict][];
  /** It could take several plugins, though fewer may be due. */
  isOfSeveral: boolean;
}

export interface CheckPlan {
  agents: Record<string, AgentPlan>;
  /** How many plugins the selection has left out. */
  leftOut: number;
}

/** For a plugin whose files cannot be read. */
export function unreadable(name: string, error: unknown, dir: string): Verdict {
  const place = error instanceof FileError && { file: pathFrom(dir, error.file), line: error.line };
  const message =
    error instanceof FileError
      ? `The file is ${error.problem.replace(/^the file is /, '')}`
      : messageOf(error);
  return onlyRow(name, { code: 'invalid-plugin', message: message.replaceAll(dir + path.sep, ''), ...place });
}

interface Offer {
  plugins: Plugin[];
  remote: string[];
  /** Why there is no plugin. */
  verdict?: Verdict;
}

function offerFor(dir: string, { provider, missing }: ChosenAgents['agents'][number]): Offer {
  const name = path.basename(dir);
  const none = (finding: Finding): Offer => ({ plugins: [], remote: [], verdict: onlyRow(name, finding) });
  if (missing) return none({ code: 'machine-lacks', message: missing });
  const noFiles = provider.lacks?.['files'];
  if (noFiles)
    return none({ code: 'machine-lacks', message: `The check cannot run here, since ${noFiles}.` });
  try {
    const { lack, plugins, remote } = findPlugins(dir, provider);
    if (lack) return none({ code: 'not-for-this-cli', message: `${lack}.` });
    const unique = plugins.filter(
      (one, index) => plugins.findIndex((other) => other.name === one.name) === index,
    );
    return { plugins: unique, remote };
  } catch (error) {
    return { plugins: [], remote: [], verdict: unreadable(name, error, dir) };
  }
}

/** One plugin keeps such a promise. The other kinds hold for each. */
const isOfOne = ({ kind }: Promised): boolean => ['blocks', 'context', 'mcp'].includes(kind);

/** The terms of the checked folder, and then those in the plugin's own. */
function termsOf(plugin: Plugin, all: Plugin[], dir: string, outer: Terms): Terms {
  if (plugin.dir === dir) return joinTerms(outer);
  const misplaced = outer.promises.find(isOfOne);
  if (misplaced && all.length > 1 && !all.some((one) => one.dir === dir))
    throw new FileError(
      path.join(dir, misplaced.file),
      misplaced.line,
      `the marketplace has several plugins, and each is checked by itself. Move "${misplaced.kind}" to a ${TERMS_FILE} in the folder of the plugin that keeps it.`,
    );
  const promises = outer.promises.filter((one) => all.length === 1 || !isOfOne(one));
  return joinTerms({ ...outer, promises, agents: undefined }, readTerms(plugin.dir, dir));
}

const ELSEWHERE: Finding = {
  code: 'not-checked',
  message: 'The plugin lies elsewhere, and would have to be downloaded. Check it in its own repository.',
};

/** `isNamed` says that the command line has named the agents, which then wins over each plugin's own list. */
export function planCheck(
  dir: string,
  outer: Terms,
  agents: ChosenAgents['agents'],
  { changed, shard, isNamed }: Selection & { isNamed: boolean },
): CheckPlan {
  const offers = agents.map((agent) => ({ label: labelOf(agent.provider), ...offerFor(dir, agent) }));
  const changes = changed === undefined ? undefined : new Changes(dir, changed);
  const [plugins, remote] = [offers.flatMap((one) => one.plugins), offers.flatMap((one) => one.remote)];
  const inShard = (names: string[]): string[] =>
    [...new Set(names)].sort().filter((_, at) => !shard || at % shard.total === shard.index - 1);
  const chosen = new Set([
    ...inShard(plugins.flatMap((plugin) => ((changes?.has(plugin) ?? true) ? plugin.name : []))),
    ...inShard(remote.filter((name) => changes?.hasEntry(name) ?? true)),
  ]);

  const planOf = ({ label, ...offer }: (typeof offers)[number]): [string, AgentPlan] => {
    const plan: AgentPlan = {
      due: [],
      settled: offer.verdict ? [[path.basename(dir), offer.verdict]] : [],
      isOfSeveral: offer.plugins.length > 1,
    };
    for (const plugin of offer.plugins.filter(({ name }) => chosen.has(name))) {
      const terms = termsOf(plugin, offer.plugins, dir, outer);
      const message = `Its ${TERMS_FILE} names other agents.`;
      if (isNamed || (terms.agents?.map(nameIn).includes(nameIn(label)) ?? true))
        plan.due.push({ plugin: plugin.name, terms });
      else plan.settled.push([plugin.name, onlyRow(plugin.name, { code: 'not-for-this-cli', message })]);
    }
    for (const name of offer.remote.filter((one) => chosen.has(one)))
      plan.settled.push([name, onlyRow(name, ELSEWHERE)]);
    return [label, plan];
  };
  return {
    agents: Object.fromEntries(offers.map(planOf)),
    leftOut: new Set([...plugins.map(({ name }) => name), ...remote]).size - chosen.size,
  };
}
