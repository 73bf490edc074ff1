import fs from 'node:fs';
import type { RunResult } from '../launch/options.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { typedText } from '../protocols/request.js';
import { escapeRegExp, quote, shorten } from '../text/pattern.js';
import type { Workspace } from '../launch/workspace.js';
import { toRegExp } from './values.js';

/** What a case's run left behind. */
export interface Outcome {
  result: RunResult;
  requests: ModelRequest[];
  workspace: Workspace;
}

export interface Verdict {
  passed: boolean;
  reason: string;
}

/** `fill` puts the case's values into a quoted text. */
export type Check = (outcome: Outcome, fill: (text: string) => string) => Verdict;

/** Each tool call that got a result, once, in the order in which the model first saw them. */
export function toolExchanges(requests: ModelRequest[]): { name: string; input: string; result: string }[] {
  const messages = requests.flatMap((request) => request.messages);
  const calls = new Map(messages.flatMap((entry) => entry.toolCalls).map((call) => [call.id, call]));
  const results = new Map(
    messages.flatMap((entry) => entry.toolResults).map((result) => [result.callId, result.text]),
  );
  return [...results].map(([id, result]) => ({
    name: calls.get(id)?.name ?? '',
    input: calls.get(id)?.arguments ?? '',
    result,
  }));
}

const joined = (texts: string[]): string | undefined => (texts.length > 0 ? texts.join('\n') : undefined);

/** The requests of the conversations whose first prompt starts with this text, such as a sub-agent's task. */
function about(requests: ModelRequest[], prompt: string): ModelRequest[] {
  return requests.filter(({ messages }) =>
    messages
      .map((entry) => typedText(entry))
      .find(Boolean)
      ?.startsWith(prompt),
  );
}

/** What a bullet can be about, with `§` for a text in backticks. `undefined` means that there is no such thing. */
const TOPICS: Record<string, (outcome: Outcome, name: string) => string | undefined> = {
  'file §': ({ workspace }, name) => {
    const file = workspace.file(name);
    return file.exists() && fs.statSync(file.path).isFile()
      ? file.text().replaceAll('\r\n', '\n')
      : undefined;
  },
  output: ({ result }) => result.stdout + result.stderr,
  'tool results?': ({ requests }) => joined(toolExchanges(requests).map(({ result }) => result)),
  '§ results?': ({ requests }, name) =>
    joined(toolExchanges(requests).flatMap((entry) => (entry.name === name ? entry.result : []))),
  'tools offered': ({ requests }) => requests[0]?.tools.join('\n'),
  'tools offered for §': ({ requests }, prompt) => about(requests, prompt)[0]?.tools.join('\n'),
  'model input for §': ({ requests }, prompt) => {
    const last = about(requests, prompt).at(-1);
    return (
      last &&
      [last.system, ...last.messages.flatMap((entry) => (entry.role === 'user' ? entry.text : []))].join('\n')
    );
  },
};

const HOLDS = '(?:contains?|holds?|match(?:es)?)';
const LACKS = `(?:lacks?|do(?:es)? not ${HOLDS})`;
const TIMES = '(?:(exactly|at least|at most) )?(\\d+) times?';

function isWithin(count: number, bound = 'exactly', wanted = '0'): boolean {
  return (
    { 'at least': count >= Number(wanted), 'at most': count <= Number(wanted) }[bound] ??
    count === Number(wanted)
  );
}

/** `/…/` is a RegExp after "matches" and plain text after any other verb, so that a path stays a path. */
function placesOf(text: string, wanted: string, isPattern: boolean): number[] {
  const pattern = isPattern ? (toRegExp(wanted) ?? new RegExp(wanted)) : new RegExp(escapeRegExp(wanted));
  return [...text.matchAll(new RegExp(pattern, `${pattern.flags.replace('m', '')}gm`))].map(
    (found) => found.index,
  );
}

/** Each takes the places of the texts that the bullet quotes, and the groups of its own words. */
const PREDICATES: Record<string, (places: number[][], groups: string[]) => boolean> = {
  [`${HOLDS} §(?:(?:,| and|, and) §)*`]: (places) => places.every((found) => found.length > 0),
  [`${LACKS} §(?:(?:,| or|, or) §)*`]: (places) => places.every((found) => found.length === 0),
  [`${HOLDS} § ${TIMES}`]: ([found = []], [bound, wanted]) => isWithin(found.length, bound, wanted),
  [`${HOLDS} §(?: before §)+`]: (places) =>
    places.reduce((previous, found) => found.find((place) => place > previous) ?? Infinity, -1) !== Infinity,
};

/** Bullets that are whole by themselves. */
const SENTENCES: Record<string, (outcome: Outcome, quoted: string, groups: string[]) => Verdict> = {
  'file § (exists|does not exist)': ({ workspace }, name, [verb]) => {
    const exists = workspace.file(name).exists();
    return {
      passed: exists === (verb === 'exists'),
      reason: `${name} ${exists ? 'exists' : 'does not exist'}`,
    };
  },
  'exit code is (not )?(\\d+)': ({ result }, _quoted, [not, code]) => ({
    passed: (result.exitCode === Number(code)) !== !!not,
    reason: `the exit code is ${result.exitCode ?? result.signal}`,
  }),
  [`tool § (?:is|was) called ${TIMES}`]: ({ requests }, name, [bound, wanted]) => {
    const count = toolExchanges(requests).filter((entry) => entry.name === name).length;
    return { passed: isWithin(count, bound, wanted), reason: `${name} was called ${count} time(s)` };
  },
};

/** The check that a bullet asks for, or `undefined` when the bullet is prose. */
export function checkFor(bullet: string): Check | undefined {
  const quoted: string[] = [];
  const shape = bullet
    .replace(/(`+)(.+?)\1(?!`)/g, (_whole, _ticks, text: string) => {
      quoted.push(text.replace(/^ (.*) $/, '$1'));
      return '§';
    })
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/^(the|a) |\.$/g, '');

  for (const [form, judge] of Object.entries(SENTENCES)) {
    const found = new RegExp(`^${form}$`).exec(shape);
    if (found) return (outcome, fill) => judge(outcome, fill(quoted[0] ?? ''), found.slice(1));
  }
  for (const [topic, read] of Object.entries(TOPICS)) {
    for (const [predicate, holds] of Object.entries(PREDICATES)) {
      const found = new RegExp(`^${topic} ${predicate}$`).exec(shape);
      if (!found) continue;
      return (outcome, fill) => {
        const texts = quoted.map(fill);
        const name = topic.includes('§') ? (texts.shift() ?? '') : '';
        const what = `the ${topic.replace('§', name).replace('s?', '')}`;
        const text = read(outcome, name);
        // What is not there lacks everything, and that must not pass.
        if (text === undefined) return { passed: false, reason: `${what} is missing` };
        const places = texts.map((wanted) => placesOf(text, wanted, / match/.test(shape)));
        const counts = texts
          .map((wanted, index) => `${quote(wanted)} ${places[index]?.length} time(s)`)
          .join(', ');
        const passed = holds(places, found.slice(1));
        return {
          passed,
          reason: `${what} has ${counts}${passed ? '' : `. It is: ${quote(shorten(text, 1000))}`}`,
        };
      };
    }
  }
  return undefined;
}
