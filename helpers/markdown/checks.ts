import type { ModelRequest } from '../protocols/conversation.js';
import { typedText } from '../protocols/request.js';
import { everywhere, nearestNames, quote, shorten } from '../text/pattern.js';
import { findFile, type CaseRun, toolExchanges, type View, viewsOf } from './case-run.js';
import { toRegExp } from './values.js';
import { wordingOf } from './wording.js';

export interface BulletVerdict {
  passed: boolean;
  reason: string;
}

type BulletCheck = (run: CaseRun) => BulletVerdict;

/** A text that a bullet quotes, with its values filled in. */
interface Quoted {
  real: string;
  /** For a message. */
  shown: string;
}

const joined = (texts: string[]): string | undefined => (texts.length > 0 ? texts.join('\n') : undefined);

/** The requests of the conversations whose first prompt starts with this text, such as a sub-agent's task. */
function about(requests: ModelRequest[], prompt: string): ModelRequest[] {
  return requests.filter(({ messages }) =>
    messages
      .map((entry) => typedText(entry))
      .find(Boolean)
      ?.normalize()
      .startsWith(prompt.normalize()),
  );
}

/** What a bullet can be about, with `§` for a text in backticks. `undefined` means that there is no such thing. */
const TOPICS: Record<string, (view: View, name: string) => string | undefined> = {
  'file §': (view, name) => view.fileText(name)?.replaceAll('\r\n', '\n'),
  output: ({ output }) => output,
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
  const placesIn = (within: string, source: string): number[] => {
    const pattern = isPattern ? (toRegExp(source) ?? new RegExp(source)) : source;
    return [...within.matchAll(everywhere(pattern, 'm'))].map((found) => found.index);
  };
  const composed = placesIn(text.normalize(), wanted.normalize());
  // A pattern may be after a combining mark itself.
  return composed.length > 0 ? composed : placesIn(text, wanted);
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
const SENTENCES: Record<string, (run: CaseRun, name: Quoted, groups: string[]) => BulletVerdict> = {
  'file § (exists|does not exist)': ({ workspace }, name, [verb]) => {
    const exists = !!findFile(workspace, name.real);
    return {
      passed: exists === (verb === 'exists'),
      reason: `${name.shown} ${exists ? 'exists' : 'does not exist'}`,
    };
  },
  'exit code is (not )?(\\d+)': ({ result }, _name, [not, code]) =>
    result.exitCode === null
      ? { passed: false, reason: `there is no exit code: the agent was ended by ${result.signal}` }
      : {
          passed: (result.exitCode === Number(code)) !== !!not,
          reason: `the exit code is ${result.exitCode}`,
        },
  [`tool § (?:is|was) called ${TIMES}`]: ({ requests }, { real, shown }, [bound, wanted]) => {
    const count = toolExchanges(requests).filter((entry) => entry.name === real).length;
    const offered = [...new Set(requests.flatMap((request) => request.tools))];
    if (count > 0 || offered.includes(real))
      return { passed: isWithin(count, bound, wanted), reason: `${shown} was called ${count} time(s)` };
    const nearest =
      offered.length > 0 ? `the nearest are ${nearestNames(real, offered).join(', ')}` : 'no tool was';
    return {
      passed: false,
      reason: `${shown} was never offered to the model; ${nearest}. If it must not be, write: Tools offered lack \`${shown}\``,
    };
  },
};

const NO_NAME: Quoted = { real: '', shown: '' };

function filled(text: string, run: CaseRun): Quoted {
  const views = viewsOf(run);
  const attempt = (view: View): string | undefined => {
    try {
      return view.fill(text);
    } catch {
      return undefined;
    }
  };
  const masked = attempt(views.masked);
  const real = attempt(views.real) ?? views.masked.fill(text);
  if (!real) throw new Error(`${text} is empty, and so is found in every text`);
  // A value may be a piece of a secret that is too short for the mask to know.
  return { real, shown: run.secrets.mask(real === masked ? real : text) };
}

function search(
  run: CaseRun,
  topic: string,
  texts: Quoted[],
  isPattern: boolean,
  holds: (places: number[][]) => boolean,
): BulletVerdict {
  const [name = NO_NAME, ...wanted] = topic.includes('§') ? texts : [NO_NAME, ...texts];
  const what = `the ${topic.replace('s?', '').replace('§', () => name.shown)}`;
  const views = viewsOf(run);
  const [masked, real] = [views.masked, views.real].map((view) => TOPICS[topic]?.(view, name.real));
  // What is not there lacks everything, and that must not pass.
  if (masked === undefined && real === undefined) return { passed: false, reason: `${what} is missing` };

  const places = wanted.map((text) => {
    const [inReal = [], inMasked = []] = [real, masked].map((found) =>
      placesOf(found ?? '', text.real, isPattern),
    );
    return inMasked.length > inReal.length ? inMasked : inReal;
  });
  const counts = wanted
    .map(({ shown }, index) => `${quote(shown)} ${places[index]?.length} time(s)`)
    .join(', ');
  const passed = holds(places);
  const content = passed ? '' : `. It is: ${quote(shorten(run.secrets.mask(masked ?? real ?? ''), 1000))}`;
  return { passed, reason: `${what} has ${counts}${content}` };
}

/** Every checked form, and how it is decided from the bullet's texts and the match of its shape. */
const FORMS: {
  form: RegExp;
  decide: (run: CaseRun, texts: Quoted[], found: RegExpExecArray) => BulletVerdict;
}[] = [
  ...Object.entries(SENTENCES).map(([sentence, decide]) => ({
    form: new RegExp(`^${sentence}$`),
    decide: (run: CaseRun, [name = NO_NAME]: Quoted[], found: RegExpExecArray) =>
      decide(run, name, found.slice(1)),
  })),
  ...Object.keys(TOPICS).flatMap((topic) =>
    Object.entries(PREDICATES).map(([predicate, holds]) => ({
      form: new RegExp(`^${topic} ${predicate}$`),
      decide: (run: CaseRun, texts: Quoted[], found: RegExpExecArray) =>
        search(run, topic, texts, / match/.test(found[0]), (places) => holds(places, found.slice(1))),
    })),
  ),
];

export function isCheckedShape(shape: string): boolean {
  return FORMS.some(({ form }) => form.test(shape));
}

/** The check that a bullet asks for, or `undefined` when the bullet is in no checked form. */
export function checkFor(bullet: string): BulletCheck | undefined {
  const { shape, quoted, ambiguous } = wordingOf(bullet);
  for (const { form, decide } of ambiguous ? [] : FORMS) {
    const found = form.exec(shape);
    if (found)
      return (run) =>
        decide(
          run,
          quoted.map((text) => filled(text, run)),
          found,
        );
  }
  return undefined;
}
