// Reads the six graders of `claude plugin eval`.
import path from 'node:path';
import { is, kind } from '../text/check.js';
import { isObject, messageOf } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import type { CallMatch, Criterion, Grader, Suite, Target } from './case.js';
import { type Field, readText } from './field.js';
import { pathIn } from './paths.js';

export interface GraderSource {
  fields: Field;
  name: string;
  /** Of a Markdown file. */
  body: string;
  caseDir: string;
  suite: Suite;
}

const WEIGHT = kind('a number above 0', (value) => Number.isFinite(value) && Number(value) > 0);
const MATCH = kind('contains, not_contains or count:N', (value) =>
  /^(contains|not_contains|count:\d+)$/.test(typeof value === 'string' ? value : ''),
);
const LONGEST_BASELINE = 40_000;
const NO_MOCKS: Criterion = {
  type: 'unsupported',
  reason: 'there are no MCP stand-ins, and so no mock_calls',
};

function regExpOf(field: Field, source: string, flags = ''): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    const hint = source.includes('(?i)') ? ' JavaScript has no (?i): use flags: i.' : '';
    return field.refuse(`${messageOf(error)}.${hint}`);
  }
}

function callOf(field: Field): CallMatch {
  if (!isObject(field.value)) return { tool: field.text() };
  const input = field.get('input_match');
  const source = input.optional<string>(is.string);
  return { tool: field.get('tool').text(), input: source ? regExpOf(input, source) : undefined };
}

/** `undefined` for `mock_calls`. */
function targetOf(field: Field): Target | undefined {
  if (!isObject(field.value)) {
    const names = is.oneOf('last_message', 'trace', 'files', 'mock_calls');
    const name = field.optional<'last_message' | 'trace' | 'files' | 'mock_calls'>(names) ?? 'last_message';
    return name === 'mock_calls' ? undefined : name;
  }
  field.get('source').required(is.oneOf('file'));
  const file = path.posix.normalize(field.get('path').text().replaceAll('\\', '/'));
  if (/^(\/|\.\.(\/|$)|[a-z]:)/i.test(file))
    field.get('path').refuse(`${file} is outside the project. Give a path inside it.`);
  return { path: file };
}

/** A Markdown file's body stands in for the key. */
function keyOrBody(key: string, { fields, body }: GraderSource): string {
  return fields.get(key).isSet || !body ? fields.get(key).text() : body;
}

const TYPES: Record<string, { keys: string[]; read(source: GraderSource): Criterion }> = {
  regex: {
    keys: ['pattern', 'flags', 'match', 'target'],
    read(source) {
      const { fields } = source;
      const flags = `${fields.get('flags').optional<string>(is.string)?.replace('g', '') ?? ''}g`;
      const pattern = regExpOf(fields.get('pattern'), keyOrBody('pattern', source), flags);
      const match = fields.get('match').optional<string>(MATCH) ?? 'contains';
      const count = Number(match.split(':')[1] ?? 0);
      const range = match === 'contains' ? { min: 1, max: Infinity } : { min: count, max: count };
      const target = targetOf(fields.get('target'));
      if (target === 'trace') return { type: 'unsupported', reason: "it searches Claude Code's own trace" };
      return target ? { type: 'regex', pattern, target, ...range } : NO_MOCKS;
    },
  },
  tool_used: {
    keys: ['tool', 'input_match', 'min', 'max'],
    read: ({ fields }) => ({
      type: 'tool_used',
      call: callOf(fields),
      min: fields.get('min').optional<number>(is.whole(0)) ?? 1,
      max: fields.get('max').optional<number>(is.whole(0)) ?? Infinity,
    }),
  },
  tool_order: {
    keys: ['before', 'after'],
    read({ fields }) {
      const side = (key: string): CallMatch => {
        if (isObject(fields.get(key).value)) fields.get(key).allowOnly(['tool', 'input_match']);
        return callOf(fields.get(key));
      };
      return { type: 'tool_order', before: side('before'), after: side('after') };
    },
  },
  file_exists: {
    keys: ['path', 'exists'],
    read: ({ fields }) => ({
      type: 'file_exists',
      glob: fields.get('path').text(),
      exists: fields.get('exists').optional<boolean>(is.boolean) ?? true,
    }),
  },
  llm: {
    keys: ['criteria', 'focus'],
    read(source) {
      const criteria = keyOrBody('criteria', source);
      const target = targetOf(source.fields.get('focus'));
      return target ? { type: 'llm', criteria, target } : NO_MOCKS;
    },
  },
  baseline: {
    keys: ['baseline_file', 'criteria'],
    read(source) {
      const reference = readText(pathIn(source.fields.get('baseline_file'), [source.caseDir], source.suite));
      // In the condition and not in the evidence, so that the judge cannot quote it as proof.
      const criteria = [
        `The run meets these criteria at least as well as the reference does: ${keyOrBody('criteria', source)}`,
        `The reference, a transcript of another run:\n${shorten(reference, LONGEST_BASELINE)}`,
      ].join('\n\n');
      return { type: 'llm', criteria, target: 'trace' };
    },
  },
};

export function readGrader(source: GraderSource): Grader {
  const { fields } = source;
  const type = fields.get('type').required<string>(is.oneOf(...Object.keys(TYPES)));
  const reader = TYPES[type] as (typeof TYPES)[string];
  fields.allowOnly(['type', 'name', 'weight', 'arm', ...reader.keys]);
  const check = reader.read(source);
  const arm = fields.get('arm').optional<string>(is.oneOf('with-only', 'both'));
  return {
    ...check,
    name: fields.get('name').optional<string>(is.text) ?? source.name,
    weight: fields.get('weight').optional<number>(WEIGHT) ?? 1,
    isWithOnly: arm ? arm === 'with-only' : check.type === 'tool_used' && check.call.tool === 'Skill',
  };
}
