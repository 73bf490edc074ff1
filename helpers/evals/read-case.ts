// Reads a case of `claude plugin eval`: a folder with case.yaml, prompt.md or both, and graders/*.md.
import path from 'node:path';
import type { ObjectEntries } from 'valibot';
import { parseYaml, readData } from '../files/data.js';
import { FileError } from '../files/file-error.js';
import { splitFrontMatter } from '../files/front-matter.js';
import { isFolder, isWithin, pathFrom } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { anyObject, fields, prose, recordOf, typosOf, whole } from '../files/schema.js';
import { readSource } from '../files/text.js';
import { entriesIn } from '../files/walk.js';
import { v } from '../libraries/lazy.js';
import { DEFAULTS, type Eval, orBroken, type Suite, type Task } from './case.js';
import type { Field } from '../files/field.js';
import { pathIn } from './paths.js';
import { readGrader } from './read-grader.js';

export const CASE_FILES = ['prompt.md', 'case.yaml'];

const NOT_APPLIED: Record<string, string> = {
  model: 'E2E_MODEL chooses the model',
  allowed_tools: 'the agent may use all its tools',
  disallowed_tools: 'the agent may use all its tools',
  artifact_publish: 'it is a setting of claude plugin eval itself',
  growthbook_overrides: 'it is a setting of claude plugin eval itself',
};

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

function readMarkdown(file: string): { field: Field; body: string } {
  // Empty lines may come before the front matter.
  const {
    head = '',
    body,
    isUnclosed,
  } = splitFrontMatter(readSource(file).replace(/^(\s*)(---.*\n)/, '$2$1'));
  if (isUnclosed) throw new FileError(file, 1, 'the front matter has no closing ---.');
  return { field: parseYaml(file, head), body: body.trim() };
}

/** The two files of a case, and their settings. Those of prompt.md win. */
function open(dir: string) {
  const [promptFile, yamlFile] = CASE_FILES.map((name) => path.join(dir, name)).map((file) =>
    isRegularFile(file) ? file : undefined,
  );
  const markdown = promptFile ? readMarkdown(promptFile) : undefined;
  const yaml = yamlFile ? readData(yamlFile) : undefined;
  const own = markdown?.field.parse(v.nullish(fields({ ...topKeys(), ...runKeys() })));

  const strays: Task['skipped'] = [];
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
  return { dir, yaml, markdown, settings, fieldOf, strays };
}

type CaseFiles = ReturnType<typeof open>;

function gradersOf({ dir: caseDir, yaml }: CaseFiles, suite: Suite): Pick<Task, 'graders' | 'skipped'> {
  const folder = path.join(caseDir, 'graders');
  const listed = (yaml?.get('graders').items() ?? []).map((field) => ({
    field,
    body: '',
    name: field.get('name').text(),
  }));
  const own = entriesIn(folder)
    .filter((file) => /^[^.].*\.md$/i.test(path.basename(file)))
    .map((file) => ({ ...readMarkdown(file), name: path.basename(file).slice(0, -3) }));
  // A file with no front matter is a note, or a grader that has lost its first line.
  const notes = own.filter(({ field, name }) => !field.isSet && !/^readme$/i.test(name));
  const sources = [...listed, ...own.filter(({ field }) => field.isSet)];
  return {
    graders: sources.map((source) => readGrader({ ...source, caseDir, suite })),
    skipped: notes.map(({ name }) => ({ name: `graders/${name}.md`, reason: 'it has no front matter' })),
  };
}

function envOf(field: Field): Record<string, string> {
  const foreign = field.keys.find((key) => !/^EVAL_[A-Z0-9_]*$/.test(key));
  if (foreign !== undefined)
    field.get(foreign).refuse(`a case may set only EVAL_* variables, not ${foreign}.`);
  return Object.fromEntries(field.keys.map((key) => [key, String(field.get(key).value)]));
}

function obstacleOf({ dir, yaml }: CaseFiles, { folder }: Suite): string | undefined {
  if (yaml?.get('context').get('history_file').isSet)
    return "its history_file is a session in Claude Code's own format";
  // The real servers would start in their place.
  const hasMocks = [dir, folder].some((one) => isFolder(path.join(one, 'mocks')));
  return hasMocks ? 'it needs the MCP stand-ins in mocks/, which only claude plugin eval has' : undefined;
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

  return {
    kind: 'case',
    prompt,
    graders,
    runs: settings.runs ?? DEFAULTS.runs,
    maxTurns: settings.max_turns ?? DEFAULTS.maxTurns,
    timeoutMs: seconds ? seconds * 1000 : DEFAULTS.timeoutMs,
    inputs: (context?.get('add_dirs').items() ?? []).map((item) => {
      const from = pathIn(item, [dir], suite);
      if (isWithin(from, dir))
        item.refuse(`${item.text()} holds the case, and would show the agent its graders.`);
      return { from, to: pathFrom(dir, from).replace(/^(\.\.\/)+/, '') };
    }),
    plugins: plugins.length > 0 ? plugins.map((item) => pathIn(item, [dir], suite)) : undefined,
    scaffold: script?.isSet ? pathIn(script, [dir], suite) : undefined,
    instructions: settings.append_system_prompt ?? undefined,
    env: envOf(fieldOf('env')),
    skipped: [
      ...skipped,
      ...Object.entries(NOT_APPLIED).flatMap(([name, reason]) =>
        fieldOf(name).isSet ? { name, reason } : [],
      ),
      ...strays,
    ],
    obstacle: obstacleOf(files, suite),
  };
}

/** `file` is one of the case's `CASE_FILES`. */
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
