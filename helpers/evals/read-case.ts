// Reads a case of `claude plugin eval`: a folder with case.yaml, prompt.md or both, and graders/*.md.
import fs from 'node:fs';
import path from 'node:path';
import type { ObjectEntries } from 'valibot';
import { readData } from '../files/data.js';
import { isWithin, pathFrom } from '../files/paths.js';
import { anyObject, fields, prose, recordOf, typosOf, whole } from '../files/schema.js';
import { v } from '../libraries/lazy.js';
import { DEFAULTS, type Eval, orBroken, type Suite, type Task } from './case.js';
import type { Field } from '../files/field.js';
import { caseFolder } from './case-folder.js';
import { readMarkdown } from './markdown.js';
import { pathIn } from './paths.js';
import { readGrader } from './read-grader.js';
import { readMocks } from './read-mocks.js';

const NOT_APPLIED: Record<string, string> = {
  model: 'E2E_MODEL chooses the model',
  allowed_tools: 'the agent may use all its tools',
  disallowed_tools: 'the agent may use all its tools',
  artifact_publish: 'it is a setting of claude plugin eval itself',
  growthbook_overrides: 'it is a setting of claude plugin eval itself',
};

const NO_MARKDOWN = 'a grader is a .md file in graders/, or an entry of case.yaml, as for claude plugin eval';
const HAS_HISTORY = "its history_file is a session in Claude Code's own format";

const paths = () => v.nullish(v.array(prose()));
const anything = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, v.unknown()]));

const topKeys = () => ({
  ...anything('schema_version', 'description', 'tags', 'expected_outcome'),
  name: v.nullish(prose()),
  plugins: paths(),
  runs: v.nullish(whole(1, 50)),
});

const runKeys = () => ({
  ...anything(...Object.keys(NOT_APPLIED)),
  max_turns: v.nullish(whole(1, 200)),
  timeout_seconds: v.nullish(whole(1, 3600)),
  append_system_prompt: v.nullish(v.string()),
  env: v.nullish(
    recordOf(v.union([v.string(), v.number(), v.boolean()], 'a string, a number, true or false')),
  ),
});

/** The two files of a case, and their settings. Those of prompt.md win. */
function open(dir: string) {
  const { prompt: promptFile, yaml: yamlFile, doubles, graders: graderFiles } = caseFolder(dir);
  const markdown = promptFile ? readMarkdown(promptFile) : undefined;
  const yaml = yamlFile ? readData(yamlFile) : undefined;
  const own = markdown?.field.parse(v.nullish(fields({ ...topKeys(), ...runKeys() })));

  const strays = doubles.map((file) => ({
    name: path.basename(file),
    reason: 'the case has that file twice',
  }));
  /** The format grows, so a key that is no misspelling is only named. */
  const section = <Keys extends ObjectEntries>(field: Field | undefined, keys: Keys) => {
    const unknown = field?.keys.filter((key) => !Object.hasOwn(keys, key)) ?? [];
    strays.push(...unknown.map((name) => ({ name, reason: 'it is no part of the format' })));
    return field?.parse(v.nullish(fields(keys, typosOf(...Object.keys(keys)))));
  };
  const graders = v.nullish(v.array(anyObject()));
  const top = section(yaml, { ...topKeys(), ...anything('context', 'execution'), graders });
  section(yaml?.get('context'), {
    scaffold_script: v.nullish(prose()),
    history_file: v.unknown(),
    add_dirs: paths(),
  });
  const execution = section(yaml?.get('execution'), { ...runKeys(), prompt: v.unknown() });

  const given = Object.entries(own ?? {}).filter(([, value]) => value !== undefined && value !== null);
  const settings = { ...top, ...execution, ...(Object.fromEntries(given) as typeof own) };
  const fieldOf = (key: string): Field => {
    const holders = [markdown?.field, key in topKeys() ? yaml : yaml?.get('execution')];
    const found = holders.flatMap((holder) => holder?.get(key) ?? []);
    return found.find(({ isSet }) => isSet) ?? (found[0] as Field);
  };
  return { dir, yaml, markdown, settings, fieldOf, strays, graderFiles };
}

type CaseFiles = ReturnType<typeof open>;

function gradersOf(
  { dir: caseDir, yaml, graderFiles }: CaseFiles,
  suite: Suite,
): Pick<Task, 'graders' | 'skipped'> {
  const listed = (yaml?.get('graders').items() ?? []).map((field) => ({
    field,
    body: '',
    name: field.get('name').text(),
  }));
  const own = graderFiles
    .filter((file) => /\.md$/i.test(file))
    .map((file) => ({ ...readMarkdown(file), name: path.basename(file).slice(0, -3) }));
  // A file with no front matter is a note, or a grader that has lost its first line.
  const notes = own.filter(({ field, name }) => !field.isSet && !/^readme$/i.test(name));
  // A baseline's transcript may lie among them.
  const others = graderFiles.filter((file) => !/\.(md|jsonl)$/i.test(file));
  const sources = [...listed, ...own.filter(({ field }) => field.isSet)];
  return {
    graders: sources.map((source) => readGrader({ ...source, caseDir, suite })),
    skipped: [
      ...notes.map(({ name }) => ({ name: `graders/${name}.md`, reason: 'it has no front matter' })),
      ...others.map((file) => ({ name: pathFrom(caseDir, file), reason: NO_MARKDOWN })),
    ],
  };
}

function envOf(field: Field): Record<string, string> {
  const foreign = field.keys.find((key) => !/^EVAL_[A-Z0-9_]*$/.test(key));
  if (foreign !== undefined)
    field.get(foreign).refuse(`a case may set only EVAL_* variables, not ${foreign}.`);
  return Object.fromEntries(field.keys.map((key) => [key, String(field.get(key).value)]));
}

function taskOf(files: CaseFiles, suite: Suite): Task {
  const { dir, yaml, markdown, settings, fieldOf, strays } = files;
  const version = fieldOf('schema_version');
  if (version.isSet && !/^"?1\b/.test(JSON.stringify(version.value)))
    version.refuse(`schema_version ${JSON.stringify(version.value)} is unknown. This fleetwright reads 1.x.`);
  const prompt =
    markdown?.body ||
    (yaml ? yaml.get('execution').get('prompt').text() : version.refuse('there is no prompt in the file.'));
  const { graders, skipped } = gradersOf(files, suite);
  if (graders.length === 0) version.refuse('the case has no grader. Add one as graders/NAME.md.');
  const context = yaml?.get('context');
  const script = context?.get('scaffold_script');
  const plugins = fieldOf('plugins').items();
  const seconds = settings.timeout_seconds;
  const mocks = readMocks(dir, suite);
  // The folder of a case may be a link.
  const bases = [dir, fs.realpathSync(dir)];

  return {
    kind: 'case',
    prompt,
    graders,
    runs: settings.runs ?? DEFAULTS.runs,
    maxTurns: settings.max_turns ?? DEFAULTS.maxTurns,
    timeoutMs: seconds ? seconds * 1000 : DEFAULTS.timeoutMs,
    inputs: (context?.get('add_dirs').items() ?? []).map((item) => {
      const from = pathIn(item, bases, suite);
      if (bases.some((base) => isWithin(from, base)))
        item.refuse(`${item.text()} holds the case, and would show the agent its graders.`);
      return { from, to: pathFrom(dir, from).replace(/^(\.\.\/)+/, '') };
    }),
    plugins: plugins.length > 0 ? plugins.map((item) => pathIn(item, bases, suite)) : undefined,
    scaffold: script?.isSet ? pathIn(script, bases, suite) : undefined,
    instructions: settings.append_system_prompt ?? undefined,
    env: envOf(fieldOf('env')),
    mocks: mocks.servers,
    skipped: [
      ...skipped,
      ...mocks.skipped,
      ...Object.entries(NOT_APPLIED).flatMap(([name, reason]) =>
        fieldOf(name).isSet ? { name, reason } : [],
      ),
      ...strays,
    ],
    obstacle: context?.get('history_file').isSet ? HAS_HISTORY : mocks.obstacle,
  };
}

/** `file` is the case's prompt.md or its case.yaml. */
export function readCase(file: string, suite: Suite): Eval {
  const dir = path.dirname(file);
  let name = path.basename(dir);
  const task = orBroken(file, () => {
    const files = open(dir);
    name = files.settings.name ?? name;
    return taskOf(files, suite);
  });
  return { name, id: path.basename(dir), file, line: 1, suite, task };
}
