import { scriptedEnvironment } from '../child-run/environment.js';
import { runJob } from '../child-run/playwright.js';
import { keepReport } from '../child-run/report-folder.js';
import {
  chooseAgents,
  type Conclusion,
  INTERRUPTED,
  isSealed,
  type PluginRequest,
} from '../child-run/request.js';
import { type Scratch, withScratch } from '../child-run/scratch.js';
import { nameIn } from '../providers/registry.js';
import { distinct, mapValues } from '../text/json.js';
import type { Finding } from './finding.js';
import type { CheckJob, CheckNews } from './job.js';
import { lackingAmong, withMajors } from './majors.js';
import { type CheckPlan, planCheck, type Selection } from './plan.js';
import { readTerms, TERMS_FILE } from './promises/read.js';
import type { Terms } from './promises/terms.js';
import { type Checked, unusedEntries } from './promises/unused.js';
import type { Progress } from './report/progress.js';
import { onlyRow, type Results, statusOf, type Verdict } from './result.js';

/** With several plugins, each part has its plugin's name in front. */
function joined(verdicts: [string, Verdict][], isOfSeveral: boolean): Verdict {
  const all = verdicts.map(([, verdict]) => verdict);
  const tokens = all.flatMap(({ addedTokens }) => addedTokens ?? []);
  return {
    rows: verdicts.flatMap(([plugin, { rows }]) =>
      rows.map((row) =>
        isOfSeveral && row.kind !== 'install' ? { ...row, name: `${plugin}:${row.name}` } : row,
      ),
    ),
    warnings: distinct(all.flatMap(({ warnings }) => warnings)),
    hints: all.flatMap(({ hints }) => hints),
    ignored: distinct(all.flatMap(({ ignored }) => ignored)),
    addedTokens: tokens.length > 0 ? tokens.reduce((sum, count) => sum + count) : undefined,
  };
}

/** The verdict of each agent. An entry is called unused only where all that it may be meant for was checked. */
function verdictsOf(
  plan: CheckPlan,
  outer: Terms,
  heard: (agent: string, plugin: string) => Verdict,
): Results['agents'] {
  const checked = Object.entries(plan.agents).flatMap(([agent, { due }]) =>
    due.map(({ plugin, terms }): Checked & { plugin: string } => ({
      agent,
      plugin,
      terms,
      verdict: heard(agent, plugin),
    })),
  );
  const isWhole = checked.every(({ verdict }) => verdict.used);
  const wasChecked = (name: string): boolean => checked.some(({ agent }) => nameIn(name) === nameIn(agent));
  const unusedBy = unusedEntries(
    checked,
    ({ file, agent }, { agents = outer.agents ?? [] }) =>
      !isWhole || (plan.leftOut > 0 && file === TERMS_FILE) || (!agent && !agents.every(wasChecked)),
  );
  const verdictOf = (one: (typeof checked)[number]): [string, Verdict] => [
    one.plugin,
    { ...one.verdict, warnings: [...one.verdict.warnings, ...unusedBy(one)] },
  ];
  return Object.fromEntries(
    Object.entries(plan.agents).map(([agent, { settled, isOfSeveral }]) => [
      agent,
      joined([...checked.filter((one) => one.agent === agent).map(verdictOf), ...settled], isOfSeveral),
    ]),
  );
}

interface CheckEnding extends Conclusion {
  results: Results;
  /** There are plugins, and the selection has left none to run. */
  isIdle: boolean;
}

export async function check(request: PluginRequest & Selection, progress?: Progress): Promise<CheckEnding> {
  const { dir, say } = request;
  const terms = readTerms(dir);
  const named = request.agents ?? terms.agents;
  const { agents: chosen, variables } = await chooseAgents({ ...request, agents: named });
  const agents = await withMajors(chosen, request, !!named);
  const plan = planCheck(dir, terms, agents, { ...request, isNamed: !!request.agents });
  if (plan.leftOut > 0) {
    const why = [request.changed && `the same as in ${request.changed}`, request.shard && 'in another shard'];
    say(
      `Left out: ${plan.leftOut === 1 ? '1 plugin that is' : `${plan.leftOut} plugins that are`} ${why.filter(Boolean).join(', or ')}.`,
    );
  }
  const due = Object.fromEntries(
    Object.entries(plan.agents).flatMap(([agent, one]) => (one.due.length > 0 ? [[agent, one.due]] : [])),
  );
  const total = Object.values(due).flat().length;
  const heard = new Map<string, Verdict>();
  let unfinished: Finding = {
    code: 'not-checked',
    message: `${INTERRUPTED.charAt(0).toUpperCase()}${INTERRUPTED.slice(1)}`,
  };

  const runDue = async (scratch: Scratch): Promise<Pick<Conclusion, 'reportDir' | 'signal'>> => {
    const job: CheckJob = { dir, due, sandbox: isSealed(request, false) };
    progress?.begin(
      dir,
      mapValues(due, ({ length }) => length),
    );
    const { output, signal } = await runJob<CheckNews>('check', job, scratch, {
      env: { ...scriptedEnvironment(request.settings), ...variables },
      onNews(news) {
        if (news.verdict) heard.set(`${news.agent} ${news.plugin}`, news.verdict);
        progress?.hear(news);
      },
    }).finally(() => progress?.end());
    if (!signal)
      unfinished = { code: 'check-unfinished', message: 'The check did not finish.', cliSaid: output };
    const isWhole = !!signal || heard.size === total;
    const hasFailure =
      !isWhole || [...heard.values()].some(({ rows }) => rows.some((row) => statusOf(row) === 'failed'));
    return {
      signal,
      reportDir:
        hasFailure || request.reportDir ? keepReport(scratch.reportDir, request.reportDir, say) : undefined,
    };
  };
  const { reportDir, signal } = total > 0 ? await withScratch('check', runDue) : {};

  const verdicts = verdictsOf(
    plan,
    terms,
    (agent, plugin) => heard.get(`${agent} ${plugin}`) ?? onlyRow(plugin, unfinished),
  );
  return {
    results: { agents: verdicts, interrupted: !!signal },
    isIdle: total === 0 && plan.leftOut > 0,
    reportDir,
    signal,
    namedBy: request.agents ? '--agents' : TERMS_FILE,
    lacking: lackingAmong(agents, named),
  };
}
