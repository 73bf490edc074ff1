// Finds the eval files of a plugin, a skill, a folder of skills or a marketplace.
import fs from 'node:fs';
import path from 'node:path';
import { settingsIn } from '../files/data.js';
import { isFolder, isWithin, pathFrom } from '../files/paths.js';
import { foldersIn, isToolFolder } from '../files/walk.js';
import { hasManifest } from '../plugin/find.js';
import { Repository } from '../plugin/repository.js';
import { isSkill, readSkill } from '../plugin/skills.js';
import { selfAndAncestors } from '../process/command.js';
import { CLAUDE_MANIFEST } from '../plugin/formats.js';
import { asObject, asString } from '../text/json.js';
import { isRegularFile } from '../files/regular-file.js';
import { FileError } from '../files/file-error.js';
import { type Eval, orBroken, RECORDINGS, type Suite } from './case.js';
import { CASE_FILES, readCase } from './read-case.js';
import { readList } from './read-list.js';

const LIST_FILE =
  /^(evals\.json|eval[-_](set|queries)\.json|(?!.*(result|report)).*trigger.*\.(json|ya?ml))$/i;
/** waza keeps it beside the skill. */
const BESIDE_A_SKILL = 'trigger_tests.yaml';
const NOT_THE_PLUGINS = /^(\.venv|fixtures?)$/;
const NO_CASES = /^(\..*|results|mocks|fixtures?|files|.*-recordings)$/;

const foldersBut = (names: RegExp, dir: string): string[] =>
  foldersIn(dir).filter((folder) => !isToolFolder(folder) && !names.test(path.basename(folder)));

/** `evals`, and the folder that the manifest moves the cases to. */
function evalFoldersOf(dir: string): string[] {
  const manifest = settingsIn(path.join(dir, CLAUDE_MANIFEST));
  const moved = asString(asObject(manifest['experimental'])['evals']);
  const folders = ['evals', moved].map((name) => path.resolve(dir, name)).filter(isFolder);
  const real = folders.map((folder) => fs.realpathSync(folder));
  return [...new Set(real)].filter((folder) => folder !== dir && isWithin(dir, folder));
}

/** The folder, and all below it but those of eval files and those that git ignores. */
function treeOf(dir: string, repository: Repository): string[] {
  const evals = evalFoldersOf(dir);
  const inner = foldersBut(NOT_THE_PLUGINS, dir).filter(
    (folder) => !evals.includes(folder) && repository.has(folder),
  );
  return [dir, ...inner.flatMap((folder) => treeOf(folder, repository))];
}

/** What lies in a case's folder belongs to that case. */
function evalFilesIn(dir: string, isTop = true): string[] {
  const names = fs.readdirSync(dir).sort();
  const files = (wanted: string[]): string[] =>
    wanted.map((name) => path.join(dir, name)).filter(isRegularFile);
  const [caseFile] = isTop ? [] : files(CASE_FILES);
  if (caseFile) return [caseFile];
  return [
    ...files(names.filter((name) => LIST_FILE.test(name) && !name.startsWith('.'))),
    ...foldersBut(NO_CASES, dir).flatMap((folder) => evalFilesIn(folder, false)),
  ];
}

function read(file: string, suite: Suite): Eval[] {
  const name = pathFrom(path.dirname(suite.owner), file);
  const evals = orBroken(file, () => {
    if (!isWithin(suite.subject, fs.realpathSync(file)))
      throw new Error(`it is a link that leads outside ${path.basename(suite.subject)}.`);
    return CASE_FILES.includes(path.basename(file)) ? [readCase(file, suite)] : readList(file, suite);
  });
  if (evals instanceof FileError) return [{ name, id: name, file, line: 1, suite, task: evals }];
  return numbered(evals, 'id');
}

/** Tells apart those that have the same name or id. */
function numbered(evals: Eval[], key: 'name' | 'id'): Eval[] {
  const taken = new Set<string>();
  return evals.map((one) => {
    let text = one[key];
    for (let number = 2; taken.has(text); number++) text = `${one[key]} (${number})`;
    taken.add(text);
    return { ...one, [key]: text };
  });
}

/** Every eval below `dir`, which may also be the `evals` folder itself. Throws when there is none. */
export function findEvals(dir: string): Eval[] {
  if (!isFolder(dir))
    throw new Error(`${dir} is no folder. Give the folder of the plugin or the skill that has the evals.`);
  const given = fs.realpathSync(dir);
  const isEvalFolder = !isSkill(given) && !hasManifest(given) && path.basename(given) === 'evals';
  const root = isEvalFolder ? path.dirname(given) : given;
  const tree = treeOf(root, new Repository(root));
  const owners = tree.filter((folder) => folder === root || isSkill(folder) || hasManifest(folder));
  const skills = tree.filter(isSkill).map(readSkill);
  const beside = (owner: string): string[] => [path.join(owner, BESIDE_A_SKILL)].filter(isRegularFile);
  const hidden = tree.flatMap((folder) => [
    ...(owners.includes(folder) ? evalFoldersOf(folder) : []),
    ...beside(folder),
    path.join(folder, RECORDINGS),
  ]);

  const evals = (isEvalFolder ? [root] : owners).flatMap((owner) => {
    const subject = selfAndAncestors(owner).find((one) => isWithin(root, one) && hasManifest(one)) ?? owner;
    const common = { owner, subject, hidden, skills: skills.filter((one) => isWithin(subject, one.dir)) };
    return [
      ...evalFoldersOf(owner).flatMap((folder) =>
        evalFilesIn(folder).flatMap((file) => read(file, { ...common, folder })),
      ),
      ...beside(owner).flatMap((file) => read(file, { ...common, folder: owner })),
    ];
  });
  if (evals.length > 0) return numbered(evals, 'name');
  throw new Error(
    `There are no eval files in ${dir}. The folder evals/ of a plugin or a skill needs an evals.json, a trigger set such as triggers.json, or folders with a prompt.md or a case.yaml.`,
  );
}
