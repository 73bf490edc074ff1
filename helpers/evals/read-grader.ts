// Reads the six graders of `claude plugin eval`.
import type { ObjectEntries } from 'valibot';
import type { Field } from '../files/field.js';
import { fields, oneOf, prose, whole } from '../files/schema.js';
import { readSource } from '../files/text.js';
import { v } from '../libraries/lazy.js';
import { isObject, messageOf } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import type { CallMatch, Criterion, Grader, Suite, Target } from './case.js';
import { pathIn, projectPathIn } from './paths.js';

interface GraderSource {
  field: Field;
  name: string;
  /** Of a Markdown file. */
  body: string;
  caseDir: string;
  suite: Suite;
}

const LONGEST_BASELINE = 40_000;

const commonKeys = () => ({
  type: oneOf(...Object.keys(TYPES)),
  name: v.nullish(prose()),
  weight: v.nullish(v.pipe(v.number(), v.finite('a number'), v.gtValue(0, 'a number above 0')), 1),
  arm: v.nullish(oneOf('with-only', 'both')),
});

/** The keys of one type of grader. A misspelt one would leave a check out in silence. */
const keysOf = <Own extends ObjectEntries>(field: Field, own: Own) =>
  field.parse(fields({ ...commonKeys(), ...own }));

const callKeys = () => ({ tool: prose(), input_match: v.nullish(v.string()) });

function regExpOf(field: Field, source: string, flags = ''): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    const hint = source.includes('(?i)') ? ' JavaScript has no (?i): use flags: i.' : '';
    return field.refuse(`${messageOf(error)}.${hint}`);
  }
}

function callOf(field: Field, refuses?: () => false): CallMatch {
  if (!isObject(field.value)) return { tool: field.text() };
  const { tool, input_match: source } = field.parse(fields(callKeys(), refuses));
  return { tool, input: source ? regExpOf(field.get('input_match'), source) : undefined };
}

function targetOf(field: Field): Target {
  if (!isObject(field.value))
    return field.parse(v.nullish(oneOf('last_message', 'trace', 'files', 'mock_calls'), 'last_message'));
  field.parse(fields({ source: oneOf('file'), path: prose() }));
  return { path: projectPathIn(field.get('path')) };
}

/** A Markdown file's body stands in for the key. */
function keyOrBody(key: string, { field, body }: GraderSource): string {
  return field.get(key).isSet || !body ? field.get(key).text() : body;
}

const TYPES: Record<string, (field: Field, source: GraderSource) => Criterion> = {
  regex(field, source) {
    const ways = v.regex(/^(contains|not_contains|count:\d+)$/, 'contains, not_contains or count:N');
    const { flags, match } = keysOf(field, {
      pattern: v.unknown(),
      flags: v.nullish(v.string(), ''),
      match: v.nullish(v.pipe(v.string(ways.message), ways), 'contains'),
      target: v.unknown(),
    });
    const pattern = regExpOf(
      field.get('pattern'),
      keyOrBody('pattern', source),
      `${flags.replace('g', '')}g`,
    );
    const count = Number(match.split(':')[1] ?? 0);
    const range = match === 'contains' ? { min: 1, max: Infinity } : { min: count, max: count };
    const target = targetOf(field.get('target'));
    if (target === 'trace') return { type: 'unsupported', reason: "it searches Claude Code's own trace" };
    return { type: 'regex', pattern, target, ...range };
  },
  tool_used(field) {
    const { min, max } = keysOf(field, {
      ...callKeys(),
      min: v.nullish(whole(0), 1),
      max: v.nullish(whole(0)),
    });
    return { type: 'tool_used', call: callOf(field, () => false), min, max: max ?? Infinity };
  },
  tool_order(field) {
    keysOf(field, { before: v.unknown(), after: v.unknown() });
    return { type: 'tool_order', before: callOf(field.get('before')), after: callOf(field.get('after')) };
  },
  file_exists(field) {
    const { path: glob, exists } = keysOf(field, { path: prose(), exists: v.nullish(v.boolean(), true) });
    return { type: 'file_exists', glob, exists, among: 'created' };
  },
  llm(field, source) {
    keysOf(field, { criteria: v.unknown(), focus: v.unknown() });
    const criteria = keyOrBody('criteria', source);
    return { type: 'llm', criteria, target: targetOf(field.get('focus')) };
  },
  baseline(field, source) {
    keysOf(field, { baseline_file: prose(), criteria: v.unknown() });
    const reference = readSource(pathIn(field.get('baseline_file'), [source.caseDir], source.suite));
    // In the condition and not in the evidence, so that the judge cannot quote it as proof.
    const criteria = [
      `The run meets these criteria at least as well as the reference does: ${keyOrBody('criteria', source)}`,
      `The reference, a transcript of another run:\n${shorten(reference, LONGEST_BASELINE)}`,
    ].join('\n\n');
    return { type: 'llm', criteria, target: 'trace' };
  },
};

export function readGrader(source: GraderSource): Grader {
  const { type, name, weight, arm } = source.field.parse(fields(commonKeys(), () => false));
  const criterion = (TYPES[type] as (typeof TYPES)[string])(source.field, source);
  const isSkillCall = criterion.type === 'tool_used' && criterion.call.tool === 'Skill';
  return {
    ...criterion,
    name: name ?? source.name,
    weight,
    isWithOnly: arm ? arm === 'with-only' : isSkillCall,
    hasArm: !!arm,
  };
}
