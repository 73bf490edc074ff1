import { matches, nearestNames, type Pattern, quote, remoteness, shorten } from '../text/pattern.js';
import type { ModelRequest } from '../protocols/conversation.js';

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
  /** Any text in the request: system text, every message and every tool result. */
  text?: Pattern;
  /** Which answer to the prompt is asked for, from 1. */
  turn?: number;
}

/** The texts in which each field's pattern is looked for. */
const TEXTS = {
  user: (request) => [request.user],
  system: (request) => [request.system],
  tool: (request) => request.tools,
  toolResult: (request) => request.toolResults.map((result) => result.text),
  text: (request) => [
    request.system,
    ...request.messages.flatMap((entry) => [entry.text, ...entry.toolResults.map((result) => result.text)]),
  ],
} satisfies Record<string, (request: ModelRequest) => string[]>;

type TextField = keyof typeof TEXTS;
const TEXT_FIELDS = Object.keys(TEXTS) as TextField[];

/** A mistyped field would match every request, so it is an error. A bare pattern stands for `user`. */
export function toMatch(given: RequestMatch | Pattern): RequestMatch {
  if (typeof given === 'string' || given instanceof RegExp) return { user: given };
  const fields = [...TEXT_FIELDS, 'turn'];
  for (const [field, value] of Object.entries(given) as [string, unknown][]) {
    if (!fields.includes(field)) {
      const nearest = nearestNames(field, fields, 1).join();
      throw new Error(
        `A match has no field "${field}"; did you mean "${nearest}"? It has: ${fields.join(', ')}.`,
      );
    }
    const valid =
      field === 'turn'
        ? Number.isInteger(value) && Number(value) >= 1
        : typeof value === 'string' || value instanceof RegExp;
    if (!valid && value !== undefined) {
      const wanted = field === 'turn' ? 'a whole number from 1' : 'a string or a RegExp';
      throw new TypeError(`"${field}" in a match must be ${wanted}, but it is ${JSON.stringify(value)}.`);
    }
  }
  return given;
}

export function isMatch(request: ModelRequest, match: RequestMatch): boolean {
  if (match.turn !== undefined && match.turn !== request.turn) return false;
  return TEXT_FIELDS.every((field) => {
    const pattern = match[field];
    if (pattern === undefined) return true;
    if (field === 'tool' && typeof pattern === 'string') return request.tools.includes(pattern);
    return TEXTS[field](request).some((text) => matches(text, pattern));
  });
}

/** 0 for a match, and more the further off it is. */
export function remotenessOf(request: ModelRequest, match: RequestMatch): number {
  return TEXT_FIELDS.reduce((sum, field) => {
    const pattern = match[field];
    if (pattern === undefined) return sum;
    return sum + Math.min(1, ...TEXTS[field](request).map((text) => remoteness(text, pattern)));
  }, 0);
}

/** A match as it would be typed in a test. */
export function describeMatch(match: RequestMatch): string {
  const fields = (Object.entries(match) as [string, Pattern | number | undefined][]).flatMap(
    ([field, value]) =>
      value === undefined ? [] : `${field}: ${typeof value === 'number' ? value : quote(value)}`,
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
