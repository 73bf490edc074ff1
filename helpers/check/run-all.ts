import path from 'node:path';
import { runJob } from '../child-run/playwright.js';
import { findPlugins } from '../plugin/find.js';
import {
  type AgentResult,
  type CheckJob,
  type CheckNews,
  type CheckReport,
  failed,
  type PartStatus,
  skipped,
} from './result.js';
import { labelOf } from '../providers/registry.js';
import { scriptedEnvironment } from '../settings/settings.js';
import { messageOf } from '../text/json.js';
import {
  chooseAgents,
  type Conclusion,
  INTERRUPTED,
  isSealed,
  type PluginRequest,
} from '../child-run/request.js';
import { keepReport } from '../child-run/report-folder.js';
import { type Scratch, withScratch } from '../child-run/scratch.js';

export async function check(request: PluginRequest): Promise<Conclusion & { report: CheckReport }> {
  const { dir, say } = request;
  const results = new Map<string, AgentResult | undefined>();
  const ended = (outcome: PartStatus): AgentResult => ({
    checks: [{ kind: 'install', name: path.basename(dir), ...outcome }],
  });
  const { agents, variables } = chooseAgents(request);

  for (const { provider, missing } of agents) {
    const agent = labelOf(provider);
    if (missing) {
      results.set(agent, ended(skipped(missing)));
      continue;
    }
    try {
      const { lack } = findPlugins(dir, provider);
      results.set(agent, lack ? ended(skipped(`${lack}.`)) : undefined);
    } catch (error) {
      results.set(agent, ended(failed(messageOf(error))));
    }
  }

  const due = [...results.keys()].filter((agent) => !results.get(agent));
  const runDue = async (scratch: Scratch): Promise<Pick<Conclusion, 'reportDir' | 'signal'>> => {
    say(`Checking ${dir} on ${due.join(', ')}`);
    const job: CheckJob = { dir, agents: due, sandbox: isSealed(request, false) };
    const { output, signal } = await runJob<CheckNews>('check', job, scratch, {
      env: { ...scriptedEnvironment(request.settings), ...variables },
      onNews({ agent, result }) {
        results.set(agent, result);
        say(`  ${agent} is done`);
      },
    });
    const unfinished = signal ? skipped(INTERRUPTED) : failed(`the check did not finish:\n${output}`);
    for (const agent of due) results.set(agent, results.get(agent) ?? ended(unfinished));
    const hasFailure = due.some((agent) =>
      results.get(agent)?.checks.some(({ status }) => status === 'failed'),
    );
    const isWanted = hasFailure || !!request.reportDir;
    return {
      signal,
      reportDir: isWanted ? keepReport(scratch.reportDir, request.reportDir, say) : undefined,
    };
  };
  const { reportDir, signal } = due.length > 0 ? await withScratch('check', runDue) : {};

  const entries = [...results].flatMap(([agent, result]) => (result ? [{ agent, ...result }] : []));
  const report: CheckReport = {
    version: 1,
    checks: entries.flatMap(({ agent, checks }) => checks.map((one) => ({ agent, ...one }))),
    addedTokens: Object.fromEntries(
      entries.flatMap(({ agent, addedTokens }) => (addedTokens === undefined ? [] : [[agent, addedTokens]])),
    ),
    ...(signal && { interrupted: true }),
  };
  const lacking = agents.flatMap(({ provider, missing }) => (missing ? labelOf(provider) : []));
  return { report, reportDir, signal, lacking };
}
