import fs from 'node:fs';
import path from 'node:path';
import { ownRunEnvironment } from '../child-run/environment.js';
import { runJob } from '../child-run/playwright.js';
import { plain } from '../text/printable.js';
import { type Eval, PassedOver } from './case.js';
import { findEvals } from './find.js';
import type { EvalJob, EvalNews } from './job.js';
import { type EvalOptions, type EvalPlan, ON_A_LOGIN, planEval } from './plan.js';
import { fileOfRun, forReplay, recordingOf, storedRuns } from './recordings.js';
import { compare, type EvalReport, type EvalResult, headOf } from './result.js';
import { FileError } from '../files/file-error.js';
import { decideAccess } from '../model/access.js';
import type { Target } from '../model/live/targets.js';
import { whyUnstorable } from '../model/recordings/storable.js';
import { atVersion } from '../providers/installed.js';
import type { Provider } from '../providers/provider.js';
import { labelOf } from '../providers/registry.js';
import { spendsTokens } from '../settings/settings.js';
import { mapStrings, messageOf } from '../text/json.js';
import { planSpending, type Spender } from './spending.js';
import {
  chooseAgents,
  type ChosenAgents,
  type Conclusion,
  INTERRUPTED,
  isSealed,
  type PluginRequest,
} from '../child-run/request.js';
import { keepReport } from '../child-run/report-folder.js';
import { type Scratch, withScratch } from '../child-run/scratch.js';

interface EvalRequest extends PluginRequest {
  options: EvalOptions;
  /** The hosts that programs may reach. */
  hosts: string[];
  /** Only the cases that have this in their name. */
  only?: string;
  /** The command as it was typed. */
  command: string;
}

/** A result so far. One that is `valid` is due to run. */
interface Planned {
  one: Eval;
  result: EvalResult;
  /** Given for one that is due. */
  plan?: EvalPlan;
}

const runsIn = (planned: Planned[]): number =>
  planned
    .flatMap(({ plan }) => plan?.arms.map((arm) => plan.runs[arm]) ?? [])
    .reduce((sum, runs) => sum + runs, 0);

/** An agent's live upstream, or why nothing runs on it in this mode. */
async function reachOf(
  provider: Provider,
  { settings }: EvalRequest,
): Promise<{ target?: Target; obstacle?: string }> {
  const recording = () => ({ file: '', command: '' });
  const access = await decideAccess({ provider, tags: [], sdkDirs: [], recording }, settings);
  if (access.kind === 'skip') return { obstacle: access.reason };
  if (access.kind === 'direct') return { obstacle: ON_A_LOGIN };
  return { target: access.kind === 'live' ? access.targets[0] : undefined };
}

/** A replay takes those that were recorded. For an agent that was named, a missing recording is an error. */
async function agentsFor(evals: Eval[], request: EvalRequest): Promise<ChosenAgents> {
  const chosen = await chooseAgents(request);
  const { mode } = request.settings;
  if (chosen.agents.length === 0 && mode !== 'mock')
    throw new Error('There is no agent CLI to run the evals on.');
  if (mode !== 'replay' || request.agents) return chosen;
  const agents = chosen.agents.filter(({ provider }) =>
    evals.some((one) => storedRuns(recordingOf(one, provider), 'with').length > 0),
  );
  if (agents.length > 0) return { ...chosen, agents };
  throw new Error(`Nothing has been recorded on an installed agent. Run: E2E_LLM=record ${request.command}`);
}

function planOne(
  one: Eval,
  provider: Provider | undefined,
  obstacle: string | undefined,
  { dir, options, settings }: EvalRequest,
): Planned {
  const head = headOf(one, provider ? labelOf(provider) : null, dir);
  const settled = (status: EvalResult['status'], reason: string): Planned => ({
    one,
    result: { ...head, status, reason, skipped: [] },
  });
  if (one.task instanceof FileError) return settled('broken', one.task.message);
  if (one.task instanceof PassedOver) return settled('skipped', one.task.reason);
  if (!provider) return settled('valid', '');
  if (obstacle) return settled('skipped', obstacle);
  try {
    const asked = planEval(one.task, one.suite, provider, { ...options, compares: true });
    const plan =
      settings.mode === 'replay' ? forReplay(asked, recordingOf(one, provider), options.runs) : asked;
    const status = plan.obstacle ? 'skipped' : 'valid';
    const result = { ...head, status, reason: plan.obstacle ?? '', skipped: plan.skipped } as const;
    return { one, result, plan: plan.obstacle ? undefined : plan };
  } catch (error) {
    return settled('broken', messageOf(error));
  }
}

/** Throws unless each run that is due can be stored. */
function checkStorable(one: Eval, provider: Provider, { arms, runs }: EvalPlan): void {
  const base = recordingOf(one, provider);
  const files = arms.flatMap((arm) =>
    Array.from({ length: runs[arm] }, (_, index) => fileOfRun(base, arm, index + 1)),
  );
  const obstacle = files.map(whyUnstorable).find(Boolean);
  if (obstacle) throw new Error(`${obstacle} Nothing was spent.`);
}

interface Due {
  results: EvalResult[];
  runs: number;
  spenders: Spender[];
  variables: Record<string, string>;
}

/** Runs what is due, and gives each its result. */
async function runDue(
  scratch: Scratch,
  { results, runs, spenders, variables }: Due,
  request: EvalRequest,
): Promise<Omit<Conclusion, 'lacking'> & { cases: EvalResult[] }> {
  const { dir, options, hosts, settings, say } = request;
  const sandbox = isSealed(request, spendsTokens(settings.mode));
  const spending = planSpending(spenders, settings);
  const job: EvalJob = {
    dir,
    options,
    hosts,
    sandbox,
    due: {},
    command: `E2E_LLM=record ${request.command}`,
  };
  for (const { agent, name, status } of results)
    if (agent && status === 'valid') (job.due[agent] ??= []).push(name);
  say(
    `Making ${runs} run${runs === 1 ? '' : 's'} on ${Object.keys(job.due).join(', ')}, under E2E_LLM=${settings.mode}`,
  );
  for (const line of spending.lines) say(`  ${line}`);

  let ended = 0;
  const finished: EvalResult[] = [];
  const { output, signal } = await runJob<EvalNews>('eval', job, scratch, {
    env: { ...ownRunEnvironment(settings), ...variables, ...spending.variables },
    onNews: (news) =>
      'result' in news ? finished.push(news.result) : say(`  ${++ended}/${runs} ${plain(news.progress)}`),
  });
  // The run names a recording by its path from the temp folder.
  const wayFrom = (folder: string): string => (path.relative(fs.realpathSync(folder), dir) || '.') + path.sep;
  const [there, here] = [wayFrom(scratch.configDir), wayFrom(request.rootDir)];
  const rebased = (message: string): string => message.split(there).join(here);
  const cases = results.map((result): EvalResult => {
    if (!result.agent || result.status !== 'valid') return result;
    const done = finished.find(({ agent, name }) => agent === result.agent && name === result.name);
    if (done) return mapStrings(done, rebased);
    return signal
      ? { ...result, status: 'skipped', reason: INTERRUPTED }
      : { ...result, status: 'error', reason: `it did not finish:\n${output}` };
  });
  return { cases, signal, reportDir: keepReport(scratch.reportDir, request.reportDir, say) };
}

/** Under `mock` it only reads the files. */
export async function runEvals(given: EvalRequest): Promise<Conclusion & { report: EvalReport }> {
  const all = findEvals(given.dir);
  const request = { ...given, dir: fs.realpathSync(given.dir) };
  const {
    only = '',
    settings: { mode },
  } = request;
  const evals = all.filter(({ name }) => name.includes(only));
  if (evals.length === 0)
    throw new Error(`No case in ${path.basename(given.dir)} has "${only}" in its name.`);

  const { agents, variables } = await agentsFor(evals, request);
  const planned = agents.length > 0 ? [] : evals.map((one) => planOne(one, undefined, undefined, request));
  const [spenders, lacking]: [Spender[], string[]] = [[], []];
  for (const { provider, version, missing } of agents) {
    const agent = labelOf(provider);
    const { target, obstacle } = missing
      ? { target: undefined, obstacle: missing }
      : await reachOf(provider, request);
    const own = evals.map((one) => planOne(one, atVersion(provider, version), obstacle, request));
    planned.push(...own);
    if (obstacle && request.agents) lacking.push(agent);
    if (target && runsIn(own) > 0) spenders.push({ agent, runs: runsIn(own), target });
    if (mode === 'record') for (const { one, plan } of own) if (plan) checkStorable(one, provider, plan);
  }
  const due = { results: planned.map(({ result }) => result), runs: runsIn(planned), spenders, variables };
  const { cases, ...ending } =
    mode !== 'mock' && due.runs > 0
      ? await withScratch('eval', (scratch) => runDue(scratch, due, request))
      : { cases: due.results, signal: undefined };

  const comparisons = agents.flatMap(({ provider }) => {
    const comparison = compare(cases.filter(({ agent }) => agent === labelOf(provider)));
    return comparison ? [[labelOf(provider), comparison] as const] : [];
  });
  const report: EvalReport = {
    version: 1,
    mode,
    runs: due.runs,
    cases,
    agents: Object.fromEntries(comparisons),
    ...(ending.signal && { interrupted: true }),
  };
  return { report, lacking, ...ending };
}
