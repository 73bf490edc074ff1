// Reads a case of `claude plugin eval`: a folder with case.yaml, prompt.md or both, and graders/*.md.
import fs from 'node:fs';
import path from 'node:path';
import { isFolder, isWithin } from '../files/paths.js';
import { is } from '../text/check.js';
import { isRegularFile } from '../files/regular-file.js';
import { DEFAULTS, type Eval, orBroken, type Suite, type Task } from './case.js';
import { type Field, readData, readMarkdown } from './field.js';
import { pathIn, portable } from './paths.js';
import { readGrader } from './read-grader.js';

export const CASE_FILES = ['prompt.md', 'case.yaml'];

const TOP_KEYS = ['schema_version', 'name', 'description', 'tags', 'plugins', 'runs', 'expected_outcome'];
const CONTEXT_KEYS = ['scaffold_script', 'history_file', 'add_dirs'];
const NOT_APPLIED: Record<string, string> = {
  model: 'E2E_MODEL chooses the model',
  allowed_tools: 'the agent may use all its tools',
  disallowed_tools: 'the agent may use all its tools',
  artifact_publish: 'it is a setting of claude plugin eval itself',
  growthbook_overrides: 'it is a setting of claude plugin eval itself',
};
const RUN_KEYS = ['max_turns', 'timeout_seconds', 'append_system_prompt', 'env', ...Object.keys(NOT_APPLIED)];

interface CaseFiles {
  dir: string;
  yaml: Field | undefined;
  markdown: { fields: Field; body: string } | undefined;
  /** A setting, from prompt.md if it has it. */
  setting: (key: string) => Field;
}

function open(dir: string): CaseFiles {
  const [promptFile, yamlFile] = CASE_FILES.map((name) => path.join(dir, name)).map((file) =>
    isRegularFile(file) ? file : undefined,
  );
  const markdown = promptFile ? readMarkdown(promptFile) : undefined;
  const yaml = yamlFile ? readData(yamlFile) : undefined;
  markdown?.fields.allowOnly([...TOP_KEYS, ...RUN_KEYS]);
  const setting = (key: string): Field => {
    const fields = [markdown?.fields, TOP_KEYS.includes(key) ? yaml : yaml?.get('execution')];
    const given = fields.flatMap((one) => one?.get(key) ?? []);
    return given.find(({ isSet }) => isSet) ?? (given[0] as Field);
  };
  return { dir, yaml, markdown, setting };
}

function gradersOf({ dir: caseDir, yaml }: CaseFiles, suite: Suite): Pick<Task, 'graders' | 'skipped'> {
  const folder = path.join(caseDir, 'graders');
  const names = isFolder(folder) ? fs.readdirSync(folder).filter((name) => /^[^.].*\.md$/i.test(name)) : [];
  const listed = (yaml?.get('graders').items() ?? []).map((fields) => ({
    fields,
    body: '',
    name: fields.get('name').text(),
  }));
  const own = names
    .sort()
    .map((name) => ({ ...readMarkdown(path.join(folder, name)), name: name.slice(0, -3) }));
  // A file with no front matter is a note, or a grader that has lost its first line.
  const notes = own.filter(({ fields, name }) => !fields.isSet && !/^readme$/i.test(name));
  const sources = [...listed, ...own.filter(({ fields }) => fields.isSet)];
  return {
    graders: sources.map((source) => readGrader({ ...source, caseDir, suite })),
    skipped: notes.map(({ name }) => ({ name: `graders/${name}.md`, reason: 'it has no front matter' })),
  };
}

function envOf(field: Field): Record<string, string> {
  const value = is.either(is.string, is.integer, is.boolean);
  const foreign = field.keys.find((key) => !/^EVAL_[A-Z0-9_]*$/.test(key));
  if (foreign !== undefined)
    field.get(foreign).refuse(`a case may set only EVAL_* variables, not ${foreign}.`);
  return Object.fromEntries(field.keys.map((key) => [key, String(field.get(key).required<string>(value))]));
}

function obstacleOf({ dir, yaml }: CaseFiles, { folder }: Suite): string | undefined {
  if (yaml?.get('context').get('history_file').isSet)
    return "its history_file is a session in Claude Code's own format";
  // The real servers would start in their place.
  const hasMocks = [dir, folder].some((one) => isFolder(path.join(one, 'mocks')));
  return hasMocks ? 'it needs the MCP stand-ins in mocks/, which only claude plugin eval has' : undefined;
}

function unknownKeys(field: Field | undefined, known: string[]): Task['skipped'] {
  const unknown = field?.keys.filter((key) => !known.includes(key)) ?? [];
  return unknown.map((name) => ({ name, reason: 'it is no part of the format' }));
}

function taskOf(files: CaseFiles, suite: Suite): Task {
  const { dir, yaml, markdown, setting } = files;
  const version = setting('schema_version');
  if (version.isSet && !/^"?1\b/.test(JSON.stringify(version.value)))
    version.refuse(`schema_version ${JSON.stringify(version.value)} is unknown. This fleetwright reads 1.x.`);
  const prompt =
    markdown?.body ||
    (yaml ? yaml.get('execution').get('prompt').text() : version.refuse('there is no prompt in the file.'));
  const { graders, skipped } = gradersOf(files, suite);
  if (graders.length === 0) version.refuse('the case has no grader. Add one as graders/NAME.md.');
  const context = yaml?.get('context');
  const script = context?.get('scaffold_script');
  const plugins = setting('plugins').items();
  const seconds = setting('timeout_seconds').optional<number>(is.whole(1, 3600));

  return {
    kind: 'case',
    prompt,
    graders,
    runs: setting('runs').optional<number>(is.whole(1, 50)) ?? DEFAULTS.runs,
    maxTurns: setting('max_turns').optional<number>(is.whole(1, 200)) ?? DEFAULTS.maxTurns,
    timeoutMs: seconds ? seconds * 1000 : DEFAULTS.timeoutMs,
    inputs: (context?.get('add_dirs').items() ?? []).map((item) => {
      const from = pathIn(item, [dir], suite);
      if (isWithin(from, dir))
        item.refuse(`${item.text()} holds the case, and would show the agent its graders.`);
      return { from, to: portable(path.relative(dir, from)).replace(/^(\.\.\/)+/, '') };
    }),
    plugins: plugins.length > 0 ? plugins.map((item) => pathIn(item, [dir], suite)) : undefined,
    scaffold: script?.isSet ? pathIn(script, [dir], suite) : undefined,
    instructions: setting('append_system_prompt').optional<string>(is.string),
    env: envOf(setting('env')),
    skipped: [
      ...skipped,
      ...Object.entries(NOT_APPLIED).flatMap(([name, reason]) =>
        setting(name).isSet ? { name, reason } : [],
      ),
      ...unknownKeys(yaml, [...TOP_KEYS, 'context', 'execution', 'graders']),
      ...unknownKeys(context, CONTEXT_KEYS),
      ...unknownKeys(yaml?.get('execution'), ['prompt', ...RUN_KEYS]),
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
    name = files.setting('name').optional<string>(is.text) ?? name;
    return taskOf(files, suite);
  });
  return { name, id: path.basename(dir), file, line: 1, suite, task };
}
