// Reads one assertion of an evals.json. A sentence goes to the judge. An exact check is made as written, or not at all.
import type { Field } from '../files/field.js';
import { asString, isObject, messageOf } from '../text/json.js';
import { escapeRegExp } from '../text/pattern.js';
import type { Criterion, Grader, Target } from './case.js';
import { projectPath } from './paths.js';
import { oneLine } from './wording.js';

const WORDING = ['text', 'description', 'assertion', 'expectation', 'check', 'criteria'];
/** These say nothing of what is checked. */
const NOTES =
  /^(id|name|label|type|kind|weight|category|severity|priority|critical|required|tags|notes?|comment|reason|rationale|message|passed|evidence)$/;
/** These make an assertion of any type an exact one. */
const OPERAND =
  /(^|_)(path|file|glob|pattern|regex|value|phrase|substring|keyword|contain|match|equal|expected|command|cmd|script|code|tool|min|max|count)(e?s)?($|_)/i;
const LIKE_CODE = /^(grep|test|jq|ls|python3?|node|bash|sh|\[) |&&|==|\$\(|\w\(.*\)$/;
const JUDGED = /llm|judge|rubric|semantic/;
const NEGATION = /^(not|no|absent|missing)$/;
/** Words that a type may have beside those that tell what it checks. */
const FILLER = /^(must|should|does|is|output|response|answer|final|text|string|phrase|file)$/;
const ANSWER = /^(output|response|answer|stdout|last_message|final_message)$/;
/** JavaScript would read these of Python's, Ruby's and grep's as other characters. */
const FOREIGN_SYNTAX = /(?<!\\)(\\\\)*\\[AZzhp]|\[\[:/;

/** Why a check cannot be made as it is written. */
class Inexact extends Error {}

function refuse(reason: string): never {
  throw new Inexact(reason);
}

/** The keys of one assertion. It remembers which were used, since one that is left over may change the meaning. */
class Operands {
  readonly #taken = new Set<string>();

  constructor(
    private readonly item: Field,
    readonly type: string,
  ) {}

  has(...keys: string[]): boolean {
    return keys.some((key) => this.item.get(key).isSet);
  }

  take(...keys: string[]): unknown {
    const key = keys.find((one) => this.has(one));
    if (key) this.#taken.add(key);
    return key && this.item.get(key).value;
  }

  texts(...keys: [string, ...string[]]): string[] {
    const given = [this.take(...keys)]
      .flat()
      .map((one) => (typeof one === 'number' ? String(one) : asString(one)));
    return given.length > 0 && given.every(Boolean)
      ? given
      : refuse(`${this.type} needs a text as "${keys[0]}"`);
  }

  text(...keys: [string, ...string[]]): string {
    const [text = '', ...more] = this.texts(...keys);
    return more.length === 0 ? text : refuse(`${this.type} takes one "${keys[0]}", not a list`);
  }

  path(...more: string[]): string {
    const given = this.text('path', 'file', ...more);
    return projectPath(given) ?? refuse(`${given} is outside the project`);
  }

  get left(): string[] {
    return this.item.keys.filter(
      (key) => !this.#taken.has(key) && !WORDING.includes(key) && !NOTES.test(key),
    );
  }
}

function targetOf(given: Operands): Target {
  if (given.has('path', 'file') || /(^|_)file(_|$)/.test(given.type)) {
    const path = given.path();
    return /[*?]/.test(path) ? refuse(`only one file can be searched, and ${path} may be many`) : { path };
  }
  const target = given.has('target') ? given.text('target') : 'output';
  return ANSWER.test(target) ? 'last_message' : refuse(`its target ${target} is unknown`);
}

function search(given: Operands, source: string, isNegated: boolean, more = ''): Criterion {
  const [, inline = '', rest = ''] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(source) ?? [];
  const ignoresCase =
    given.take('case_sensitive') === false || given.take('ignore_case', 'case_insensitive') === true;
  const flags = new Set(`g${more}${inline}${asString(given.take('flags'))}${ignoresCase ? 'i' : ''}`);
  if (FOREIGN_SYNTAX.test(rest) && !flags.has('u'))
    refuse('its pattern is in another dialect than that of JavaScript');
  const range = isNegated ? { min: 0, max: 0 } : { min: 1, max: Infinity };
  try {
    return {
      type: 'regex',
      pattern: new RegExp(rest, [...flags].join('')),
      target: targetOf(given),
      ...range,
    };
  } catch (error) {
    return refuse(messageOf(error));
  }
}

/** `text` is what to look for only where something else says what the assertion is about. */
function literals(given: Operands): string[] {
  const text = given.has('description', 'path', 'file') ? ['text'] : [];
  return given
    .texts('value', 'values', 'phrase', 'phrases', 'substring', 'expected', ...text)
    .map(escapeRegExp);
}

type Maker = (given: Operands, isNegated: boolean) => Criterion;

const matches: Maker = (given, isNegated) =>
  search(given, given.text('pattern', 'regex', 'value'), isNegated);

const containsAny: Maker = (given, isNegated) => search(given, literals(given).join('|'), isNegated);

const containsAll: Maker = (given, isNegated) =>
  search(
    given,
    `^${literals(given)
      .map((one) => `(?=[^]*${one})`)
      .join('')}`,
    isNegated,
  );

function contains(given: Operands, isNegated: boolean, flags = ''): Criterion {
  if (given.has('pattern', 'regex')) return search(given, given.text('pattern', 'regex'), isNegated, flags);
  const all = literals(given);
  if (all.length > 1 && !isNegated)
    refuse('a list may mean all or any. Give the type contains_all or contains_any');
  return search(given, all.join('|'), isNegated, flags);
}

const equals: Maker = (given, isNegated) =>
  search(given, String.raw`^\s*${escapeRegExp(given.text('value', 'expected').trim())}\s*$`, isNegated);

const exists: Maker = (given, isNegated) => {
  const glob = given.path('glob', 'value').replace(/\/$/, '');
  const isDenied = given.take('exists', 'expected') === false;
  return { type: 'file_exists', glob, exists: isNegated === isDenied, among: 'all' };
};

const callsTool: Maker = (given, isNegated) => ({
  ...{ type: 'tool_used', call: { tool: given.text('tool', 'value') } },
  ...(isNegated ? { min: 0, max: 0 } : { min: 1, max: Infinity }),
});

/** By the words of a type, without its negation and its fillers. `file_absent` has none left. */
const MAKERS: [RegExp, Maker][] = [
  [/^(contains?|includes?)$/, contains],
  [/^icontains$/, (given, isNegated) => contains(given, isNegated, 'i')],
  [/^contains?_any$/, containsAny],
  [/^contains?_all$/, containsAll],
  [/^((contains?|match(es)?)_)?(regexp?|pattern)(_match(es)?)?$|^match(es)?$/, matches],
  [/^equals?$/, equals],
  [/^(exists?)?$/, exists],
  [/^tool_(used|called)$/, callsTool],
];

/** `undefined` for an assertion that is only a sentence. */
function exactCheck(item: Field, sentence: string): Criterion | undefined {
  const check = asString(item.get('check').value);
  const named = [item.get('type', 'kind').value, /^[\w-]+$/.test(check) && check].map(asString);
  const type = (named.find(Boolean) ?? '').replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase();
  const given = new Operands(item, type);
  if (JUDGED.test(type) && !sentence && given.has('value', 'rubric'))
    return { type: 'llm', criteria: given.text('value', 'rubric'), target: 'all' };

  const words = type.split('_');
  const isNegated = words.some((word) => NEGATION.test(word));
  const gist = words.filter((word) => !NEGATION.test(word) && !FILLER.test(word)).join('_');
  const isTelling = !!gist || (isNegated && words.includes('file'));
  const [, make] = (isTelling && MAKERS.find(([name]) => name.test(gist))) || [];
  const criterion = make?.(given, isNegated);
  const left = make ? given.left : given.left.filter((key) => OPERAND.test(key));
  if (LIKE_CODE.test(check) && check !== sentence) left.push('check');
  if (left.length === 0) return criterion;
  const keys = left.map((key) => `"${key}"`).join(', ');
  return refuse(`fleetwright has no exact check${type && ` of the type ${type}`} with ${keys}`);
}

function criterionOf(item: Field, sentence: string): Criterion {
  try {
    const criterion = isObject(item.value) ? exactCheck(item, sentence) : undefined;
    if (!criterion && !sentence) refuse(`it has no sentence for a judge under ${WORDING.join(', ')}`);
    return criterion ?? { type: 'llm', criteria: sentence, target: 'all' };
  } catch (error) {
    if (error instanceof Inexact) return { type: 'unsupported', reason: error.message };
    throw error;
  }
}

export function readAssertion(item: Field): Grader {
  const key = WORDING.find((name) => asString(item.get(name).value).trim());
  const sentence = key ? item.get(key).text() : isObject(item.value) ? '' : item.text();
  const { value: weight } = item.get('weight');
  return {
    ...criterionOf(item, sentence),
    name: oneLine(sentence || JSON.stringify(item.value), 80),
    weight: typeof weight === 'number' && weight > 0 && weight < Infinity ? weight : 1,
    isWithOnly: false,
  };
}
