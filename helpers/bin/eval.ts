// The output of `fleetwright eval`.
import path from 'node:path';
import { addToSummary } from '../child-run/actions.js';
import type { EvalOptions } from '../evals/plan.js';
import type { EvalReport } from '../evals/result.js';
import { describeEvals, evalsInMarkdown } from '../evals/table.js';
import { commandLine } from '../process/command.js';
import { toLimits } from '../spawn/limits.js';
import { messageOf } from '../text/json.js';
import { runEvals } from '../evals/run-all.js';
import { conclude, type PluginRequest } from '../child-run/request.js';
import { type PluginOptions, pluginRequest, printJson } from './options.js';

export interface EvalFlags extends PluginOptions, EvalOptions {
  case?: string;
  allowHosts?: string[];
}

function checkHosts(allow: string[], { sandbox, settings, rootDir }: PluginRequest): void {
  try {
    toLimits({ network: { allow }, sandbox }, settings, rootDir);
  } catch (error) {
    throw new Error(messageOf(error).replace('network.allow', '--allow-hosts'), { cause: error });
  }
}

function howToGoLive({ runs, cases }: EvalReport, command: string): string {
  const agents = [...new Set(cases.flatMap(({ agent, status }) => (status === 'valid' && agent) || []))];
  const size =
    runs > 0
      ? `A live one would make ${runs} runs on ${agents.join(', ')}, and the judge's calls on top.`
      : 'A live one would make no run, since no case can run on an installed agent.';
  return `There is no score: E2E_LLM is mock, so only the files were read. ${size}
  E2E_LLM=record ${command}   # needs an API key or a local model, and spends tokens once
  E2E_LLM=replay ${command}   # the same table again, for nothing`;
}

/** Gives the exit code. */
export async function evalCommand(dir: string, flags: EvalFlags): Promise<number> {
  const { runs, threshold, case: only, allowHosts: hosts = [] } = flags;
  const request = pluginRequest(dir, flags);
  checkHosts(hosts, request);
  const command = commandLine('npx', ['fleetwright', ...process.argv.slice(2)]);
  const { report, ...ending } = await runEvals({
    ...request,
    options: { runs, threshold },
    only,
    hosts,
    command,
  });

  const has = (...wanted: string[]): boolean => report.cases.some(({ status }) => wanted.includes(status));
  if (flags.json) printJson(report);
  else console.log(`\n${describeEvals(report)}`);
  addToSummary(() => evalsInMarkdown(report, `fleetwright eval ${path.basename(request.dir)}`), request.say);
  if (report.mode === 'mock') (flags.json ? request.say : console.log)(howToGoLive(report, command));
  else if (report.runs === 0) request.say('Nothing was run.');
  const hasPassed = !has('failed', 'error', 'broken') && (report.mode === 'mock' || has('passed'));
  return conclude(ending, hasPassed, request.say);
}
