// Reads the files that list prompts: evals.json in its spellings, and trigger sets.
import path from 'node:path';
import { readData } from '../files/data.js';
import type { Field } from '../files/field.js';
import { pathFrom } from '../files/paths.js';
import { fields, type Schema, typosOf } from '../files/schema.js';
import { v } from '../libraries/lazy.js';
import { asObject, asString, isObject } from '../text/json.js';
import {
  DEFAULTS,
  type Eval,
  type Grader,
  type Input,
  isTask,
  orBroken,
  PassedOver,
  type Skipped,
  type Suite,
  type Task,
} from './case.js';
import { CONDITIONS, EXPECTED_SKILL, FLAGS, LISTS, OUTCOMES, PROMPTS, TRIGGER_LISTS } from './list-format.js';
import { pathIn, projectPath, projectPathIn } from './paths.js';
import { readAssertion } from './read-assertion.js';
import { readTrigger } from './read-trigger.js';
import { oneLine } from './wording.js';

const READ = [...CONDITIONS, ...OUTCOMES, ...FLAGS, ...EXPECTED_SKILL, 'files', 'tags'];
/** How authors name what their own runners check. */
const LIKE_A_CHECK = /^(expect|must|should|assert|check|grader|scorer|forbid|rubric|criteria|success|verif)/i;
/** The format sets no limits, and its tasks are whole jobs. */
const JOB_LIMITS = { maxTurns: 50, timeoutMs: 900_000 };

interface Entry {
  field: Field;
  /** Set by the list that it is in. */
  shouldTrigger?: boolean;
}

const lists = (...keys: string[]) =>
  Object.fromEntries(keys.map((key) => [key, v.nullish(v.array(v.unknown()))]));

/** Authors add keys of their own. Only a misspelling of one that holds a check is refused. */
function entrySchema(): Schema {
  const checks = ['expectations', 'assertions', 'expected_output', ...FLAGS, 'expected_skill'];
  const known = Object.fromEntries(READ.map((key) => [key, v.unknown()]));
  return fields({ ...known, ...lists('expectations', 'assertions') }, typosOf(...checks));
}

function entriesOf(root: Field): Entry[] {
  if (Array.isArray(root.value)) return root.items().map((field) => ({ field }));
  // One entry may be a whole file.
  if (root.get(...PROMPTS).isSet && !LISTS.some((key) => root.get(key).isSet)) return [{ field: root }];
  const triggerLists = TRIGGER_LISTS.map(([key]) => key);
  root.parse(v.nullish(fields(lists(...LISTS, ...triggerLists), typosOf(...triggerLists))));
  return [
    ...LISTS.flatMap((key) => root.get(key).items()).map((field) => ({ field })),
    ...TRIGGER_LISTS.flatMap(([key, shouldTrigger]) =>
      root
        .get(key)
        .items()
        .map((field) => ({ field, shouldTrigger })),
    ),
  ];
}

function inlineInput(to: string, content: Field): Input {
  if (/(^|\/)\.git(\/|$)/i.test(to)) content.refuse(`${to} is a file of git's own. Give another path.`);
  return { to, content: content.parse(v.string()) };
}

/** A path, `{ path }` or `{ path, content }`. */
function inputOf(item: Field, suite: Suite): Input {
  const name = isObject(item.value) ? item.get('path', 'name', 'filename') : item;
  const content = item.get('content', 'contents');
  if (content.isSet) return inlineInput(projectPathIn(name), content);
  const source = item.get('source').isSet ? item.get('source') : name;
  const from = pathIn(source, [suite.owner, path.dirname(item.file), suite.plugin, suite.subject], suite);
  const to = name.isSet ? projectPath(name.text()) : undefined;
  return { from, to: to ?? pathFrom(suite.subject, from) };
}

/** A list, or the contents by their paths. */
function inputsOf(files: Field, suite: Suite): Input[] {
  if (!isObject(files.value)) files.parse(v.nullish(v.array(v.unknown())));
  const byPath = files.keys.map((name) =>
    inlineInput(
      projectPath(name) ?? files.refuse(`${name} is outside the project. Give a path inside it.`),
      files.get(name),
    ),
  );
  return [...files.items().map((item) => inputOf(item, suite)), ...byPath];
}

const isFilled = ({ value }: Field): boolean => value !== undefined && value !== '';

/** Such as the `scorers` of an author's own runner. */
function straysOf(entry: Field): Skipped[] {
  const isCheck = (key: string): boolean =>
    Array.isArray(entry.get(key).value) || (LIKE_A_CHECK.test(key) && isFilled(entry.get(key)));
  return entry.keys
    .filter((key) => !READ.includes(key) && isCheck(key))
    .map((name) => ({ name, reason: 'it is no part of the format' }));
}

function conditionsOf(entry: Field): Grader[] {
  return CONDITIONS.map((key) => entry.get(key))
    .filter(isFilled)
    .flatMap((given) => (Array.isArray(given.value) ? given.items() : [given]))
    .map(readAssertion);
}

function taskOf({ field, shouldTrigger }: Entry, root: Field, suite: Suite): Task {
  const isText = shouldTrigger !== undefined && !isObject(field.value);
  if (!isText) field.parse(entrySchema());
  const flag = field.get(...FLAGS);
  const prompt = (
    isText ? field : flag.isSet ? field.get('query', ...PROMPTS) : field.get(...PROMPTS)
  ).text();
  const task = { ...DEFAULTS, prompt, inputs: inputsOf(field.get('files'), suite), skipped: straysOf(field) };
  const conditions = conditionsOf(field);
  const outcomeKey = OUTCOMES.find((key) => isFilled(field.get(key)));
  const isBare = conditions.length === 0 && !outcomeKey;
  const lacksFlag =
    isBare &&
    field.get('query').isSet &&
    !['prompt', ...EXPECTED_SKILL].some((key) => field.keys.includes(key));
  const wanted = shouldTrigger ?? (flag.isSet || lacksFlag ? flag.parse(v.boolean()) : undefined);
  const isTrigger = conditions.length === 0 && (isBare || wanted !== undefined);
  const triggers = readTrigger({ entry: field, root, wanted, isAlone: isTrigger }, suite);

  if (isTrigger && triggers.length > 0) {
    const reason = 'a trigger ends when the skill loads. To grade the outcome too, give it assertions';
    const skipped = [...task.skipped, ...(outcomeKey ? [{ name: outcomeKey, reason }] : [])];
    return { ...task, kind: 'trigger', graders: triggers, skipped };
  }
  if (conditions.length === 0 && outcomeKey) {
    const criteria = `The outcome fits this description: ${field.get(outcomeKey).text()}`;
    conditions.push({ type: 'llm', name: outcomeKey, criteria, target: 'all', weight: 1, isWithOnly: false });
  }
  return { ...task, ...JOB_LIMITS, kind: 'evals', graders: [...conditions, ...triggers] };
}

/** A trigger is known by its query, and any other entry by its name or its number. */
function namesOf({ field }: Entry, index: number, task: Eval['task']): Pick<Eval, 'name' | 'id'> {
  const [grader] = isTask(task) ? task.graders : [];
  if (isTask(task) && grader?.type === 'trigger') {
    const name = `${grader.wanted ? 'loads for' : 'stays out of'} "${oneLine(task.prompt, 60)}"`;
    return { name, id: task.prompt };
  }
  const { eval_name: title, name, id } = asObject(field.value);
  const label = [title, name, id].find((one) => asString(one) || typeof one === 'number') ?? index + 1;
  const text = typeof label === 'string' && /\D/.test(label) ? oneLine(label, 80) : `eval ${Number(label)}`;
  return { name: text, id: text };
}

/** The lists of prompts or of checks that a file has beside those that are read. */
function otherListsIn(root: Field): string[] {
  const known = [...LISTS, ...TRIGGER_LISTS.map(([key]) => key)];
  const holdsEvals = (key: string): boolean =>
    root
      .get(key)
      .items()
      .some((item) => LIKE_A_CHECK.test(key) || /trigger|assert/i.test(key) || item.get(...PROMPTS).isSet);
  return root.keys.filter((key) => !known.includes(key) && holdsEvals(key));
}

/** Throws for a broken file. A broken entry is an eval of its own. */
export function readList(file: string, suite: Suite): Eval[] {
  const root = readData(file);
  const entries = entriesOf(root);
  if (entries.length === 0)
    root.refuse('it has no prompts. Give a list, by itself or under "evals" or "should_trigger_prompts".');
  const owner = suite.tested?.names[0] ?? path.basename(suite.owner);
  const others = (entries[0]?.field === root ? [] : otherListsIn(root)).map((key): Eval => {
    const task = new PassedOver(
      'this list is no part of the format. Move what it holds into the entries of "evals"',
    );
    return { name: `${owner}: ${key}`, id: key, file, line: root.get(key).line, suite, task };
  });
  const evals = entries.map((entry, index) => {
    const task = orBroken(file, () => taskOf(entry, root, suite));
    const { name, id } = namesOf(entry, index, task);
    return { name: `${owner}: ${name}`, id, file, line: entry.field.line, suite, task };
  });
  return [...evals, ...others];
}
