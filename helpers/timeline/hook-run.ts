import path from 'node:path';
import { asObject, parseJson, stringsIn } from '../text/json.js';

/** One run of a hook. */
export interface HookCall {
  /** The portable name, such as `beforeTool`. An event that has none goes by the CLI's own. */
  event: string;
  /** As its author declared it. For a script of `agent.configure`, the path that the test gave. */
  command: string;
  /** The CLI's own payload. */
  input: Record<string, unknown>;
  stdout: string;
  stderr: string;
  /** `null` when it timed out, was stopped or died of a signal. */
  exitCode: number | null;
  timedOut: boolean;
  durationMs: number;
  /** The signal that it died of, unless its CLI sent that. */
  signal?: string;
}

/** A hook's run on the timeline. Its texts are not masked. */
export interface HookRun extends HookCall {
  /** The name of the agent that ran it. */
  agent: string;
  /** On the `performance.now()` clock. */
  startedAt: number;
  /** It has not ended, or had not when the test did. */
  isRunning: boolean;
}

/** Interpreters that exit with 2, the code that blocks, when their script is missing: Python, dash, Perl, awk. */
const NO_SCRIPT =
  /^(\S*(python|pypy)[\d.]*(\.exe)?: can't open file |\S*sh: \d+: (cannot|Can't) open |Can't open perl script |\S*awk: .*(cannot|can't) open )/i;

/** A shell that cannot parse a script exits with 2 as well. The first group is the script, or the shell's own name. */
const NOT_PARSED =
  /^([^:\n]+): (?:(?:-c|eval|line \d+|\d+|[^:\n]+(?=: Syntax)): )+(?:syntax error|unexpected EOF|.* in conditional|conditional binary operator)/gim;
/** A hook for these may well be a linter, which reports the syntax errors of other files. */
const AFTER_THE_WORK = ['afterTool', 'stop'];

function wasNotParsed({ event, command, input, stderr }: HookCall): boolean {
  return [...stderr.matchAll(NOT_PARSED)].some(([, file = '']) => {
    const name = path.basename(file);
    if (/^(ba|da|k|z)?sh$/.test(name) || command.includes(name)) return true;
    return !AFTER_THE_WORK.includes(event) && !stringsIn(input).some((text) => text.includes(name));
  });
}

/** Whether a hook broke: it died of a signal, exited with neither 0 nor 2, or its script is missing or cannot be parsed. */
export function hasCrashed(run: HookCall): boolean {
  const { exitCode, signal, stderr } = run;
  if (exitCode === null) return signal !== undefined;
  return exitCode === 2 ? NO_SCRIPT.test(stderr.trim()) || wasNotParsed(run) : exitCode !== 0;
}

/** Whether a hook said no, by its exit code or in the JSON that most CLIs take. */
export function hasBlocked(run: HookCall): boolean {
  if (run.exitCode !== 0) return run.exitCode === 2 && !hasCrashed(run);
  const answer = asObject(parseJson(run.stdout));
  return answer['continue'] === false || answer['decision'] === 'block' || answer['decision'] === 'deny';
}

/** Completes "The hook …". */
export function describeEnding(run: HookRun): string {
  const { isRunning, timedOut, signal, exitCode, durationMs } = run;
  if (isRunning) return 'was still running';
  if (timedOut) return `timed out after ${durationMs} ms`;
  if (signal) return `died of ${signal}`;
  if (exitCode === 2 && hasCrashed(run)) return 'exited with code 2 because its script is missing or broken';
  return exitCode === null ? 'was stopped by its CLI' : `exited with code ${exitCode}`;
}
