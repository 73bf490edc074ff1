import path from 'node:path';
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
import { FileError } from '../files/file-error.js';
import { pathFrom } from '../files/paths.js';
import { findPlugins } from '../plugin/find.js';
import type { Provider } from '../providers/provider.js';
import { labelOf } from '../providers/registry.js';
import { scriptedEnvironment } from '../settings/settings.js';
import { messageOf } from '../text/json.js';
import type { Finding } from './finding.js';
import type { Progress } from './report/progress.js';
import { type CheckJob, type CheckNews, type Results, statusOf, type Verdict } from './result.js';

const only = (name: string, finding: Finding): Verdict => ({
  rows: [{ kind: 'install', name, findings: [finding] }],
  warnings: [],
});

/** For a plugin whose files cannot be read. */
export function unreadable(name: string, error: unknown, dir: string): Verdict {
  const place = error instanceof FileError && { file: pathFrom(dir, error.file), line: error.line };
  const message =
    error instanceof FileError
      ? `The file is ${error.problem.replace(/^the file is /, '')}`
      : messageOf(error);
  return only(name, { code: 'invalid-plugin', message: message.replaceAll(dir + path.sep, ''), ...place });
}

/** The plugins that are due on an agent, or why none is. */
function planFor(dir: string, provider: Provider, missing: string | undefined): string[] | Verdict {
  const name = path.basename(dir);
  if (missing) return only(name, { code: 'machine-lacks', message: missing });
  try {
    const { lack, plugins } = findPlugins(dir, provider);
    return lack
      ? only(name, { code: 'not-for-this-cli', message: `${lack}.` })
      : [...new Set(plugins.map((one) => one.name))];
  } catch (error) {
    return unreadable(name, error, dir);
  }
}

/** With several plugins, each part has its plugin's name in front. */
function joined(verdicts: [string, Verdict][], isOfSeveral: boolean): Verdict {
  const tokens = verdicts.flatMap(([, { addedTokens }]) => addedTokens ?? []);
  const warnings = verdicts.flatMap(([, verdict]) => verdict.warnings);
  return {
    rows: verdicts.flatMap(([plugin, { rows }]) =>
      rows.map((row) =>
        isOfSeveral && row.kind !== 'install' ? { ...row, name: `${plugin}:${row.name}` } : row,
      ),
    ),
    warnings: [...new Map(warnings.map((one) => [JSON.stringify(one), one])).values()],
    addedTokens: tokens.length > 0 ? tokens.reduce((sum, count) => sum + count) : undefined,
  };
}

export async function check(
  request: PluginRequest,
  progress: Progress,
): Promise<Conclusion & { results: Results }> {
  const { dir, say } = request;
  const { agents, variables } = chooseAgents(request);
  const plans = Object.fromEntries(
    agents.map(({ provider, missing }) => [labelOf(provider), planFor(dir, provider, missing)]),
  );
  const due = Object.fromEntries(
    Object.entries(plans).filter((entry): entry is [string, string[]] => Array.isArray(entry[1])),
  );
  const heard = new Map<string, Verdict>();
  let unfinished: Finding = {
    code: 'not-checked',
    message: `${INTERRUPTED.charAt(0).toUpperCase()}${INTERRUPTED.slice(1)}`,
  };

  const runDue = async (scratch: Scratch): Promise<Pick<Conclusion, 'reportDir' | 'signal'>> => {
    const job: CheckJob = { dir, due, sandbox: isSealed(request, false) };
    progress.begin(dir, due);
    const { output, signal } = await runJob<CheckNews>('check', job, scratch, {
      env: { ...scriptedEnvironment(request.settings), ...variables },
      onNews(news) {
        if (news.verdict) heard.set(`${news.agent} ${news.plugin}`, news.verdict);
        progress.hear(news);
      },
    }).finally(() => progress.end());
    if (!signal)
      unfinished = { code: 'check-unfinished', message: 'The check did not finish.', cliSaid: output };
    const isWhole = !!signal || heard.size === Object.values(due).flat().length;
    const hasFailure =
      !isWhole || [...heard.values()].some(({ rows }) => rows.some((row) => statusOf(row) === 'failed'));
    return {
      signal,
      reportDir:
        hasFailure || request.reportDir ? keepReport(scratch.reportDir, request.reportDir, say) : undefined,
    };
  };
  const { reportDir, signal } = Object.keys(due).length > 0 ? await withScratch('check', runDue) : {};

  const isOfSeveral = Object.values(due).some((names) => names.length > 1);
  const verdicts = Object.entries(plans).map(([agent, plan]): [string, Verdict] => [
    agent,
    Array.isArray(plan)
      ? joined(
          plan.map((name) => [name, heard.get(`${agent} ${name}`) ?? only(name, unfinished)]),
          isOfSeveral,
        )
      : plan,
  ]);
  const lacking = agents.flatMap(({ provider, missing }) => (missing ? labelOf(provider) : []));
  return {
    results: { agents: Object.fromEntries(verdicts), interrupted: !!signal },
    reportDir,
    signal,
    lacking,
  };
}
