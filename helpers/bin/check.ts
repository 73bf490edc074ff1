import path from 'node:path';
import fs from 'fs-extra';
import { findPlugins } from '../plugin/find.js';
import { type AgentResult, type CheckReport, failed, type Outcome, skipped } from '../check/result.js';
import { labelOf } from '../providers/registry.js';
import { scriptedEnvironment } from '../settings/settings.js';
import { messageOf } from '../text/json.js';
import {
  chooseAgents,
  clearScratch,
  type PluginRequest,
  runPlaywright,
  sandboxVariable,
  tempFolder,
} from './own-run.js';

/** `reportDir` is missing when there is no HTML report worth keeping. */
export async function check(request: PluginRequest): Promise<{ report: CheckReport; reportDir?: string }> {
  const { dir, say } = request;
  const results = new Map<string, AgentResult | undefined>();
  const ended = (outcome: Outcome): AgentResult => ({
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
  let { reportDir } = request;
  if (due.length > 0) {
    say(`Checking ${dir} on ${due.join(', ')}`);
    Object.assign(variables, sandboxVariable(request));
    const scratch = tempFolder('check');
    const output = await runTests(scratch, due, variables, request);
    for (const agent of due) {
      const file = path.join(scratch, `${agent}.json`);
      results.set(
        agent,
        fs.existsSync(file)
          ? (fs.readJsonSync(file) as AgentResult)
          : ended(failed(`the check did not finish:\n${output}`)),
      );
    }
    const hasFailure = due.some((agent) =>
      results.get(agent)?.checks.some(({ status }) => status === 'failed'),
    );
    if (hasFailure) reportDir ??= tempFolder('report');
    clearScratch(scratch, reportDir);
  }

  const entries = [...results].flatMap(([agent, result]) => (result ? [{ agent, ...result }] : []));
  const report: CheckReport = {
    version: 1,
    checks: entries.flatMap(({ agent, checks }) => checks.map((one) => ({ agent, ...one }))),
    addedTokens: Object.fromEntries(
      entries.flatMap(({ agent, addedTokens }) => (addedTokens === undefined ? [] : [[agent, addedTokens]])),
    ),
  };
  return { report, reportDir: due.length > 0 ? reportDir : undefined };
}

/** Runs one Playwright test for each agent in `scratch`, and gives the end of Playwright's output. */
function runTests(
  scratch: string,
  agents: string[],
  variables: Record<string, string>,
  { dir, settings, say }: PluginRequest,
): Promise<string> {
  const text = JSON.stringify;
  const entry = text(new URL('../../fixtures/check.js', import.meta.url).href);
  return runPlaywright(scratch, {
    config: `import { checkConfig } from ${entry};\nexport default checkConfig(${text(agents)}, 'report');\n`,
    spec: `import { checkOf, test } from ${entry};\ntest('check', checkOf(${text(dir)}, ${text(scratch)}));\n`,
    env: { ...scriptedEnvironment(settings), ...variables },
    onLine(line) {
      const agent = /^ +\S+ +\d+ \[(\S+)\] › .*\)$/.exec(line)?.[1];
      if (agent) say(`  ${agent} is done`);
    },
  });
}
