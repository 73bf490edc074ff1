import { fits } from '../../model/tools/match.js';
import type { HookEvent } from '../../providers/hooks.js';
import { isPlainObject, type JsonObject, stringsIn } from '../../text/json.js';
import { isSlipFor, matches, type Pattern } from '../../text/pattern.js';
import { hasCrashed, type HookRun } from '../../timeline/hook-run.js';

/** Picks out runs of hooks. Every field that is given must hold. */
export interface HookMatch {
  /** A portable name, or the CLI's own for an event that has none. */
  event?: HookEvent | (string & {});
  /** A pattern for the command as it was declared. */
  command?: Pattern;
  /** A pattern for any text in the CLI's payload, or an object of its fields. */
  input?: Pattern | JsonObject;
  /** A pattern for standard output or standard error. */
  output?: Pattern;
  /** `null` for a hook that timed out, was stopped or died of a signal. */
  exitCode?: number | null;
  timedOut?: boolean;
}

/** Whether a run fits in all that is known from its start. */
export function startsAs(run: HookRun, { event, command, input }: HookMatch): boolean {
  const hasInput = (given: Pattern | JsonObject): boolean =>
    isPlainObject(given) ? fits(run.input, given) : stringsIn(run.input).some((text) => matches(text, given));
  return (
    (event === undefined || event === run.event) &&
    (command === undefined || matches(run.command, command)) &&
    (input === undefined || hasInput(input))
  );
}

const INTERPRETERS_WORDS = /syntax|unexpected|open|no such file/i;

/** Exit code 2 stands for a block. A broken script that ends so fits only a match whose `output` is about that. */
function isMistakenForABlock(run: HookRun, { output }: HookMatch): boolean {
  if (run.exitCode !== 2 || !hasCrashed(run)) return false;
  const asked = typeof output === 'object' ? run.stderr.match(output)?.[0] : output;
  return !INTERPRETERS_WORDS.test(asked ?? '');
}

/** Whether a run has ended, and fits. */
export function isHookMatch(run: HookRun, match: HookMatch): boolean {
  const { output, exitCode, timedOut } = match;
  return (
    !run.isRunning &&
    startsAs(run, match) &&
    (output === undefined || matches(run.stdout, output) || matches(run.stderr, output)) &&
    (exitCode === undefined || (exitCode === run.exitCode && !isMistakenForABlock(run, match))) &&
    (timedOut === undefined || timedOut === run.timedOut)
  );
}

/** Whether a match says how its runs end. That a hook did not time out leaves open whether it crashed. */
export function namesEnding({ exitCode, timedOut }: HookMatch, run: HookRun): boolean {
  return run.timedOut ? timedOut === true : exitCode !== undefined;
}

/** Only the payloads of a sub-agent have these. */
const OCCASIONAL_FIELD = /^agent_?(id|type)$/i;

function fieldsIn(value: unknown): string[] {
  if (!isPlainObject(value)) return [];
  return Object.entries(value).flatMap(([field, inner]) => [field, ...fieldsIn(inner)]);
}

/** The fields of a match's input that look like typing mistakes, by the payloads that it could be about. */
export function strayHookFields(runs: HookRun[], { event, command, input }: HookMatch): string[] {
  const payloads = runs.filter((run) => startsAs(run, { event, command })).map((run) => run.input);
  if (!isPlainObject(input) || payloads.length === 0) return [];
  const known = [...new Set(payloads.flatMap(fieldsIn))];
  // The payloads of one event have the same fields at the top. Below that, each tool has its own.
  const atTheTop = Object.keys(input).filter(
    (field) =>
      !payloads.some((payload) => field in payload) &&
      !OCCASIONAL_FIELD.test(field) &&
      (event !== undefined || known.some((one) => isSlipFor(field, one))),
  );
  const below = Object.values(input)
    .flatMap(fieldsIn)
    .filter((field) => !known.includes(field) && known.some((one) => isSlipFor(field, one)));
  return [...atTheTop, ...below];
}
