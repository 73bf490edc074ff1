// The flags and the output of `fleetwright eval`.
import { EVAL_OPTIONS } from '../evals/plan.js';
import type { EvalReport } from '../evals/result.js';
import { describeEvals } from '../evals/table.js';
import { commandLine } from '../process/command.js';
import { toLimits } from '../spawn/limits.js';
import { asString, messageOf } from '../text/json.js';
import { runEvals } from '../evals/run-all.js';
import { conclude, type PluginRequest } from '../child-run/run.js';

function numberIn(flags: Record<string, unknown>, name: keyof typeof EVAL_OPTIONS): number | undefined {
  const given = flags[name];
  if (typeof given !== 'string') return undefined;
  if (given.trim() && EVAL_OPTIONS[name].accepts(Number(given))) return Number(given);
  throw new Error(`--${name} must be ${EVAL_OPTIONS[name].wanted}, but it is "${given}".`);
}

function hostsIn(flags: Record<string, unknown>, { sandbox, settings, rootDir }: PluginRequest): string[] {
  const allow = asString(flags['allow-hosts']).match(/[^\s,]+/g) ?? [];
  try {
    toLimits({ network: { allow }, sandbox }, settings, rootDir);
  } catch (error) {
    throw new Error(messageOf(error).replace('network.allow', '--allow-hosts'), { cause: error });
  }
  return allow;
}

function howToGoLive({ runs, cases }: EvalReport, command: string): string {
  const agents = [...new Set(cases.flatMap(({ agent, status }) => (status === 'valid' && agent) || []))];
  const size =
    runs > 0
      ? `A live one would make ${runs} runs on ${agents.join(', ')}, and the judge's calls on top.`
      : 'A live one would make no run, since no case can run on an installed agent.';
  return `There is no score: E2E_LLM is mock, so only the files were read. ${size}
  E2E_LLM=record ${command}   # needs an API key, and spends tokens once
  E2E_LLM=replay ${command}   # the same table again, for nothing`;
}

/** Gives the exit code. */
export async function evalCommand(
  request: PluginRequest,
  flags: Record<string, unknown>,
  args: string[],
): Promise<number> {
  const command = commandLine('npx', ['fleetwright', 'eval', ...args]);
  const options = { runs: numberIn(flags, 'runs'), threshold: numberIn(flags, 'threshold') };
  const only = typeof flags['case'] === 'string' ? flags['case'] : undefined;
  const hosts = hostsIn(flags, request);
  const { report, ...ending } = await runEvals({ ...request, options, only, hosts, command });

  const has = (...wanted: string[]): boolean => report.cases.some(({ status }) => wanted.includes(status));
  console.log(flags['json'] ? JSON.stringify(report, null, 2) : `\n${describeEvals(report)}`);
  if (report.mode === 'mock') (flags['json'] ? request.say : console.log)(howToGoLive(report, command));
  else if (report.runs === 0) request.say('Nothing was run.');
  const hasPassed = !has('failed', 'error', 'broken') && (report.mode === 'mock' || has('passed'));
  return conclude(ending, hasPassed, request.say);
}
