import { isDeepStrictEqual } from 'node:util';
import { isSameName } from '../../providers/offered.js';
import type { ToolKind } from '../../providers/tools.js';
import { check, checkFields, is, kind } from '../../text/check.js';
import { asString, isPlainObject, type JsonObject, stringsIn } from '../../text/json.js';
import { matches, type Pattern, shorten } from '../../text/pattern.js';
import { plainName } from './kind.js';
import type { LoggedCall } from './log.js';

/** Picks out tool calls. Every field that is given must hold. */
export interface ToolMatch {
  kind?: ToolKind;
  /** The CLI's name for the tool, or the name of the skill, the sub-agent or the MCP tool. A string is a whole name. */
  name?: Pattern;
  /**
   * A pattern for any text in the input, or an object of fields. Those may be the CLI's own, or the portable
   * `command`, `path`, `text`, `old`, `new`, `name`, `task` and `question`.
   */
  input?: Pattern | JsonObject;
  /** The text that the CLI sent back. */
  result?: Pattern;
  /** Whether the CLI reported a failure. A call with no result yet matches neither. */
  isError?: boolean;
}

const KINDS: ToolKind[] = ['shell', 'read', 'write', 'edit', 'mcp', 'skill', 'subagent', 'askUser', 'other'];

const hasOnlyValues = (value: unknown): boolean =>
  isPlainObject(value)
    ? Object.values(value).every(hasOnlyValues)
    : value !== undefined && typeof value !== 'function';

/** What a match may give for an input. */
export const INPUT_MATCH = is.either(
  is.needle,
  kind(
    'an object with fields, none of them undefined',
    (value) => isPlainObject(value) && Object.keys(value).length > 0 && hasOnlyValues(value),
  ),
);

const TOOL_MATCH = {
  kind: is.oneOf(...KINDS),
  name: is.needle,
  input: INPUT_MATCH,
  result: is.needle,
  isError: is.boolean,
};

/** A bare string stands for `kind`. `more` are fields beside those of a match. */
export function toToolMatch<T extends ToolMatch>(caller: string, given: T | ToolKind, more = {}): T {
  const match = (typeof given === 'string' ? { kind: given } : given) as T;
  checkFields(caller, match, { ...TOOL_MATCH, ...more });
  // A field that is undefined by mistake would let other calls match.
  for (const [field, value] of Object.entries(match))
    check(
      `"${field}" in ${caller}`,
      value,
      kind('set, or left out', (one) => one !== undefined),
    );
  return match;
}

/** Objects match by the fields that are given, and texts as patterns do. */
export function fits(actual: unknown, expected: unknown): boolean {
  if (expected === '') return actual === '';
  if (is.pattern.accepts(expected)) return typeof actual === 'string' && matches(actual, expected as Pattern);
  if (Array.isArray(expected))
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((one, at) => fits(actual[at], one))
    );
  if (!isPlainObject(expected)) return isDeepStrictEqual(actual, expected);
  return isPlainObject(actual) && Object.entries(expected).every(([field, one]) => fits(actual[field], one));
}

/** A tool, as far as its names go. */
export type Named = Pick<LoggedCall, 'name' | 'values' | 'mcpNames'>;

export function hasName(call: Named, name: Pattern): boolean {
  const own = asString(call.values['name']);
  if (typeof name !== 'string') return [call.name, own].some((one) => one && matches(one, name));
  return call.name === name || (!!own && isSameName(own, name)) || call.mcpNames.includes(plainName(name));
}

export function isMatch(call: LoggedCall, match: ToolMatch): boolean {
  const { kind: wanted, name, input, result, isError } = match;
  const hasInput = (given: Pattern | JsonObject): boolean =>
    isPlainObject(given)
      ? Object.entries(given).every(
          ([field, one]) => fits(call.input[field], one) || fits(call.values[field], one),
        )
      : stringsIn([call.input, call.values]).some((text) => matches(text, given));
  const holds =
    (wanted === undefined || wanted === call.kind) &&
    (name === undefined || hasName(call, name)) &&
    (input === undefined || hasInput(input)) &&
    (result === undefined || (call.result !== undefined && matches(call.result, result))) &&
    (isError === undefined || (call.result !== undefined && isError === call.isError));
  return holds || (!!call.real && isMatch(call.real, match));
}

const MOST_LISTED = 30;

export function describeCalls(calls: LoggedCall[]): string {
  if (calls.length === 0) return 'The model called no tool.';
  const lines = calls.map(({ kind: its, name, input, result, isError }, index) => {
    const outcome =
      result === undefined
        ? 'no result yet'
        : `${isError ? 'error' : 'result'}: ${JSON.stringify(shorten(result, 200))}`;
    return `  ${index + 1}. ${its}: ${name} ${shorten(JSON.stringify(input), 200)}\n     ${outcome}`;
  });
  const heading = `The model made ${calls.length} tool call(s)${calls.length > MOST_LISTED ? `. The last ${MOST_LISTED}` : ''}:`;
  return [heading, ...lines.slice(-MOST_LISTED)].join('\n');
}
