import type { Message, ModelRequest, ToolDefinition, ToolResult } from '../../protocols/conversation.js';
import { check, checkFields, type Doubter, is, kind, type Shape } from '../../text/check.js';
import { stringsIn } from '../../text/json.js';
import { matches, type Pattern, quote, remoteness, shorten } from '../../text/pattern.js';

/** Picks out requests. Every field that is given must hold; a string matches as a substring. */
export interface RequestMatch {
  /** The last prompt that the person typed. */
  user?: Pattern;
  /** The system text. */
  system?: Pattern;
  /** The name of a tool on offer. A string must be the whole name. */
  tool?: Pattern;
  /** The text of a tool result since the prompt. */
  toolResult?: Pattern;
  /** Any text in the request: system text, the tools' descriptions, every message and every tool result. */
  text?: Pattern;
  /** Which answer to the prompt is asked for, from 1. */
  turn?: number;
  /** Whether it is the CLI's request for a summary, to compact the conversation. */
  compaction?: boolean;
}

/** A piece of a request. Those that are objects are shared by the requests that repeat them. */
type Part = string | Message | ToolResult | ToolDefinition;

/** The parts in which each field's pattern is looked for, the newest last. */
const PARTS = {
  user: (request) => [request.user],
  system: (request) => [request.system],
  tool: (request) => request.tools,
  toolResult: (request) => request.toolResults,
  text: (request) => [...request.toolDefinitions, request.system, ...request.messages],
} satisfies Record<string, (request: ModelRequest) => Part[]>;

type TextField = keyof typeof PARTS;
const TEXT_FIELDS = Object.keys(PARTS) as TextField[];

/** Nearness is slow to work out, so only this many of a field's newest parts are looked at. */
const NEAREST_OF = 10;

function textsIn(part: Part): string[] {
  if (typeof part === 'string') return [part];
  if ('schema' in part) return [part.description, ...stringsIn(part.schema, 'description')];
  return [part.text, ...('toolResults' in part ? part.toolResults.map((result) => result.text) : [])];
}

/**
 * Checks a match. A bare pattern stands for `user`. A field that is `undefined` or empty narrows nothing. A rule
 * may mean that, and an assertion that is left with nothing to check may not.
 */
export function toMatch(given: unknown, use: 'rule' | 'assertion', doubter: Doubter): RequestMatch {
  const caller = use === 'rule' ? 'model.when()' : 'toHaveReceived()';
  const text = use === 'rule' ? is.pattern : is.needle;
  check(
    `The match of ${caller}`,
    given,
    is.either(
      text,
      kind('an object such as { user }', (value) => is.object.accepts(value)),
    ),
  );
  if (!is.object.accepts(given)) return { user: given as Pattern };

  const shape: Shape<RequestMatch> = {
    user: text,
    system: text,
    tool: text,
    toolResult: text,
    text,
    turn: is.whole(1),
    compaction: is.boolean,
  };
  const match = given as RequestMatch;
  const unset = Object.entries(match).flatMap(([field, value]) => (value === undefined ? field : []));
  checkFields(caller, match, shape, { mayBeEmpty: use === 'rule' || unset.length === 0 });
  for (const field of unset)
    doubter.addDoubt(`"${field}" in ${caller} is undefined, so it matches anything.`);
  return match;
}

/** Tries one match on many requests, and looks at each shared part once. */
export class RequestMatcher {
  readonly #fields: {
    field: TextField;
    holds: (part: Part) => boolean;
    remoteness: (part: Part) => number;
  }[];

  constructor(private readonly match: RequestMatch) {
    this.#fields = TEXT_FIELDS.flatMap((field) => {
      const pattern = match[field];
      if (pattern === undefined) return [];
      const isWholeName = field === 'tool' && typeof pattern === 'string';
      return {
        field,
        holds: once((part) =>
          isWholeName ? part === pattern : textsIn(part).some((text) => matches(text, pattern)),
        ),
        remoteness: once((part) =>
          Math.min(
            ...textsIn(part)
              .slice(0, NEAREST_OF)
              .map((text) => remoteness(text, pattern)),
          ),
        ),
      };
    });
  }

  holds(request: ModelRequest): boolean {
    if (this.match.turn !== undefined && this.match.turn !== request.turn) return false;
    if (this.match.compaction !== undefined && this.match.compaction !== !!request.compaction) return false;
    return this.#fields.every(({ field, holds }) => PARTS[field](request).some(holds));
  }

  /** 0 for a match, and more the further off it is. */
  remoteness(request: ModelRequest): number {
    return this.#fields.reduce(
      (sum, { field, remoteness }) =>
        sum + Math.min(1, ...PARTS[field](request).slice(-NEAREST_OF).map(remoteness)),
      0,
    );
  }
}

/** Remembers the result for each object, and for the last string, which the next request is likely to repeat. */
function once<T>(work: (part: Part) => T): (part: Part) => T {
  const known = new WeakMap<object, T>();
  let last: { text: string; result: T } | undefined;
  return (part) => {
    if (typeof part === 'string')
      return (last = last?.text === part ? last : { text: part, result: work(part) }).result;
    const result = known.get(part) ?? work(part);
    known.set(part, result);
    return result;
  };
}

/** A match as it would be typed in a test. */
export function describeMatch(match: RequestMatch): string {
  const fields = (Object.entries(match) as [string, Pattern | number | boolean | undefined][]).flatMap(
    ([field, value]) =>
      value === undefined
        ? []
        : `${field}: ${typeof value === 'number' || typeof value === 'boolean' ? value : quote(value)}`,
  );
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}

/** The parts of a request that explain why `match` does or does not hold, as labelled lines. */
export function describeRequest(request: ModelRequest, match: RequestMatch = {}): [string, string][] {
  const shown = (text: string): string => JSON.stringify(shorten(text, 300));
  const lines: [string, string][] = [['user', shown(request.user)]];
  const lastResult = request.toolResults.at(-1);
  if (request.turn > 1 || match.turn) lines.push(['turn', String(request.turn)]);
  if (lastResult) lines.push(['tool result', shown(lastResult.text)]);
  if (match.system) lines.push(['system', shown(request.system)]);
  if (match.tool) lines.push(['tools', request.tools.join(', ') || 'none']);
  return lines;
}

export function labelled(lines: [string, string][]): string {
  const width = Math.max(...lines.map(([label]) => label.length)) + 1;
  return lines.map(([label, text]) => `  ${`${label}:`.padEnd(width)} ${text}`).join('\n');
}
