// The keys of the files that list prompts, and how such a file is told from data and from results.
import path from 'node:path';
import { parseData } from '../files/data.js';
import { textIn } from '../files/text.js';
import { asObject, asObjects, isObject, type JsonObject } from '../text/json.js';

export const LISTS = ['evals', 'queries', 'eval_queries', 'cases', 'test_cases', 'tests'];
export const TRIGGER_LISTS = [
  ['should_trigger_prompts', true],
  ['should_not_trigger_prompts', false],
  ['should_trigger', true],
  ['should_not_trigger', false],
] as const;

export const PROMPTS = ['prompt', 'query', 'question'] as const;
export const CONDITIONS = ['expectations', 'assertions', 'expected_behavior', 'expected_behaviour'];
export const OUTCOMES = ['expected_output', 'ground_truth'] as const;
export const FLAGS = ['should_trigger', 'expected_trigger'] as const;
export const EXPECTED_SKILL = ['expect_skill', 'expected_skill'] as const;
export const SKILL_NAME = ['skill_name', 'skill'] as const;

const CHECKS = [...CONDITIONS, ...OUTCOMES, ...FLAGS, ...EXPECTED_SKILL];
/** What a runner adds to an entry that it has run. */
const VERDICTS = ['pass', 'passed', 'pass_rate', 'trigger_rate', 'triggered', 'run_number'];

const LIST_NAME = /^(evals|eval[-_](set|queries)|(?!.*(result|report)).*trigger.*)\.(json|ya?ml)$/i;
const PROMPT_KEY = new RegExp(String.raw`(^|[\s{,"'-])(${PROMPTS.join('|')})["']?\s*:`);
const PROMPT_COLUMN = new RegExp(String.raw`^(.*[,\t])?"?(${PROMPTS.join('|')})"?([,\t]|\r?\n)`, 'i');

/** Whether a file of this name is meant as a list, whatever it holds. */
export const hasListName = (file: string): boolean => LIST_NAME.test(path.basename(file));

const hasAny = (entry: JsonObject, keys: readonly string[]): boolean => keys.some((key) => key in entry);

const hasVerdict = (entry: JsonObject): boolean =>
  VERDICTS.some((key) => ['boolean', 'number'].includes(typeof entry[key]));

function dataIn(file: string, text: string): unknown {
  try {
    return parseData(file, text).value;
  } catch {
    return undefined;
  }
}

/** `prompts` are in another format, or in a file that does not parse. */
export function contentOf(file: string): 'list' | 'results' | 'prompts' | 'other' {
  if (/\.[ct]sv$/i.test(file)) return PROMPT_COLUMN.test(textIn(file)) ? 'prompts' : 'other';
  if (!/\.(json[cl]?|ya?ml|toml)$/i.test(file)) return 'other';
  const text = textIn(file);
  const data = dataIn(file, text);
  const root = asObject(data);
  const entries = asObjects(Array.isArray(data) ? data : LISTS.flatMap((key) => root[key]));
  const hasRun = entries.length > 0 && entries.every(hasVerdict);
  if (hasRun) return 'results';
  const isList =
    entries.some((entry) => hasAny(entry, PROMPTS) && hasAny(entry, CHECKS)) ||
    TRIGGER_LISTS.some(([key]) => Array.isArray(root[key]));
  if (isList) return 'list';
  const isReport =
    hasAny(root, ['results', 'aggregates', 'run_summary']) || hasVerdict(root) || isObject(root['summary']);
  return isReport ? 'results' : PROMPT_KEY.test(text) ? 'prompts' : 'other';
}
