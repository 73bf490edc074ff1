// Reads the files that list prompts: evals.json in its spellings, and trigger sets.
import path from 'node:path';
import { readData } from '../files/data.js';
import { isWithin, pathFrom } from '../files/paths.js';
import { fields, type Schema, typosOf } from '../files/schema.js';
import { v } from '../libraries/lazy.js';
import type { Skill } from '../plugin/skills.js';
import { isSameName } from '../providers/offered.js';
import { asObject, asString, isObject } from '../text/json.js';
import { shorten, squeeze } from '../text/pattern.js';
import { FileError } from '../files/file-error.js';
import { DEFAULTS, type Eval, type Grader, orBroken, type Suite, type Task } from './case.js';
import type { Field } from '../files/field.js';
import { pathIn } from './paths.js';

const LISTS = ['evals', 'queries', 'cases', 'test_cases', 'tests'] as const;
const TRIGGER_LISTS = [
  ['should_trigger_prompts', true],
  ['should_not_trigger_prompts', false],
  ['should_trigger', true],
  ['should_not_trigger', false],
] as const;
const CONDITIONS = ['expectations', 'assertions'];
const WORDING = ['text', 'description', 'assertion', 'expectation', 'check', 'criteria'];
/** The format sets no limits, and its tasks are whole jobs. */
const JOB_LIMITS = { maxTurns: 50, timeoutMs: 900_000 };

interface Entry {
  field: Field;
  /** Set by the list that it is in. */
  shouldTrigger?: boolean;
}

const oneLine = (text: string, length: number): string => shorten(squeeze(text), length);

const lists = (...keys: string[]) =>
  Object.fromEntries(keys.map((key) => [key, v.nullish(v.array(v.unknown()))]));

/** Authors add keys of their own. Only a misspelling of one that holds a check is refused. */
function entrySchema(): Schema {
  const checks = {
    ...lists(...CONDITIONS),
    expected_output: v.unknown(),
    should_trigger: v.unknown(),
    expected_trigger: v.unknown(),
  };
  return fields({ ...checks, ...lists('files') }, typosOf(...Object.keys(checks)));
}

function entriesOf(root: Field): Entry[] {
  if (Array.isArray(root.value)) return root.items().map((field) => ({ field }));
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

/** The skill that an entry or its file names, else the one that holds the file, else any of the plugin's. */
function skillsMeant(entry: Field, root: Field, { skills, owner, subject }: Suite): Skill[] {
  const [own, common] = [entry, root].map((field) =>
    isObject(field.value) ? field.get('expect_skill', 'expected_skill', 'skill_name', 'skill') : undefined,
  );
  const named = own?.isSet ? own : common?.isSet ? common : undefined;
  const holder = skills.filter(({ dir }) => dir === owner);
  const all = holder.length > 0 ? holder : skills;
  if (all.length === 0) entry.refuse(`${path.basename(subject)} has no skill that could trigger.`);
  if (!named) return all;
  const found = skills.filter(({ names }) => names.some((name) => isSameName(name, named.text())));
  if (found.length > 0) return found;
  // A skill is often renamed after its evals were written.
  if (named === common && all.length === 1) return all;
  const known = skills.map(({ names }) => names[0]).join(', ');
  return named.refuse(`there is no skill "${named.text()}". The skills are: ${known}.`);
}

function conditionOf(item: Field): Grader {
  const common = { weight: 1, isWithOnly: false };
  const key = WORDING.find((name) => asString(item.get(name).value).trim());
  if (isObject(item.value) && !key) {
    const reason = `it has no sentence for a judge under ${WORDING.join(', ')}`;
    return { ...common, type: 'unsupported', name: oneLine(JSON.stringify(item.value), 80), reason };
  }
  const criteria = (key ? item.get(key) : item).text();
  return { ...common, type: 'llm', name: oneLine(criteria, 80), criteria, target: 'all' };
}

function inputOf(item: Field, suite: Suite): Task['inputs'][number] {
  const bases = [suite.owner, path.dirname(item.file), suite.subject];
  const from = pathIn(item, bases, suite);
  const given = path.posix.normalize(item.text().replaceAll('\\', '/'));
  const isPlain = !path.isAbsolute(given) && isWithin('/project', path.resolve('/project', given));
  return { from, to: isPlain ? given : pathFrom(suite.subject, from) };
}

function taskOf({ field, shouldTrigger }: Entry, root: Field, suite: Suite): Task {
  const trigger = (wanted: boolean): Grader => ({
    type: 'trigger',
    name: wanted ? 'loads the skill' : 'does not load the skill',
    skills: skillsMeant(field, root, suite),
    wanted,
    weight: 1,
    isWithOnly: true,
  });
  if (shouldTrigger !== undefined && !isObject(field.value)) {
    const graders = [trigger(shouldTrigger)];
    return { ...DEFAULTS, kind: 'trigger', prompt: field.text(), graders, inputs: [], skipped: [] };
  }

  field.parse(entrySchema());
  const flag = field.get('should_trigger', 'expected_trigger');
  const prompt = (flag.isSet ? field.get('query', 'prompt') : field.get('prompt', 'query')).text();
  const files = field.get('files').items();
  const inputs = files.map((item) => inputOf(item, suite));
  const conditions = CONDITIONS.flatMap((key) => field.get(key).items()).map(conditionOf);
  const outcome = field.get('expected_output');
  const isBareQuery = !field.get('prompt').isSet && conditions.length === 0 && !outcome.isSet;
  const wanted = shouldTrigger ?? (flag.isSet || isBareQuery ? flag.parse(v.boolean()) : undefined);
  const triggers = wanted === undefined ? [] : [trigger(wanted)];
  // Such as the `scorers` of an author's own runner.
  const skipped = field.keys
    .filter((key) => ![...CONDITIONS, 'files', 'tags'].includes(key) && Array.isArray(field.get(key).value))
    .map((name) => ({ name, reason: 'it is no part of the format' }));
  const task = { ...DEFAULTS, prompt, inputs, skipped };
  if (triggers.length > 0 && conditions.length === 0) return { ...task, kind: 'trigger', graders: triggers };
  if (conditions.length === 0 && outcome.isSet && outcome.value !== '') {
    const criteria = `The outcome fits this description: ${outcome.text()}`;
    const name = 'expected_output';
    conditions.push({ type: 'llm', name, criteria, target: 'all', weight: 1, isWithOnly: false });
  }
  return { ...task, ...JOB_LIMITS, kind: 'evals', graders: [...conditions, ...triggers] };
}

/** A trigger is known by its query, and any other entry by its name or its number. */
function namesOf({ field }: Entry, index: number, task: Eval['task']): Pick<Eval, 'name' | 'id'> {
  const [grader] = task instanceof FileError ? [] : task.graders;
  if (!(task instanceof FileError) && grader?.type === 'trigger') {
    const name = `${grader.wanted ? 'loads for' : 'stays out of'} "${oneLine(task.prompt, 60)}"`;
    return { name, id: task.prompt };
  }
  const { eval_name: title, name, id } = asObject(field.value);
  const label = [title, name, id].find((one) => asString(one) || typeof one === 'number') ?? index + 1;
  const text = typeof label === 'string' && /\D/.test(label) ? oneLine(label, 80) : `eval ${Number(label)}`;
  return { name: text, id: text };
}

/** Throws for a broken file. A broken entry is an eval of its own. */
export function readList(file: string, suite: Suite): Eval[] {
  const root = readData(file);
  const entries = entriesOf(root);
  if (entries.length === 0)
    root.refuse('it has no prompts. Give a list, by itself or under "evals" or "should_trigger_prompts".');
  const owner = suite.skills.find(({ dir }) => dir === suite.owner)?.names[0] ?? path.basename(suite.owner);
  return entries.map((entry, index) => {
    const task = orBroken(file, () => taskOf(entry, root, suite));
    const { name, id } = namesOf(entry, index, task);
    return { name: `${owner}: ${name}`, id, file, line: entry.field.line, suite, task };
  });
}
