// Finds the evals of a plugin, a skill, a folder of skills or a marketplace.
import fs from 'node:fs';
import path from 'node:path';
import { settingsIn } from '../files/data.js';
import { FileError } from '../files/file-error.js';
import { isFolder, isWithin, pathFrom, selfAndAncestors } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { entriesIn, foldersIn, isToolFolder } from '../files/walk.js';
import { hasManifest } from '../plugin/find.js';
import { CLAUDE_MANIFEST } from '../plugin/formats.js';
import { Repository } from '../plugin/repository.js';
import { isSkill, readSkill, type Skill } from '../plugin/skills.js';
import { asObject, asString, distinct } from '../text/json.js';
import { type Eval, isTask, orBroken, PassedOver, RECORDINGS, skillsNamed, type Suite } from './case.js';
import { contentOf, SKILL_NAME } from './list-format.js';
import { readCase } from './read-case.js';
import { readList } from './read-list.js';
import { scan, type Sighting } from './scan.js';
import { linkOutOf } from './wording.js';

const NOT_THE_PLUGINS = /^(\.venv|fixtures?)$/;
const NO_SKILL =
  "it lies outside the evals/ of a plugin or a skill. To run it, give it a skill's name as skill_name";

/** What is known of the folder that was given. */
interface Survey {
  root: string;
  skills: Skill[];
  /** It grows as evals are found. */
  hidden: string[];
}

/** `evals`, and the folder that the manifest moves the cases to. */
function evalFoldersOf(dir: string): string[] {
  const manifest = settingsIn(path.join(dir, CLAUDE_MANIFEST));
  const moved = path.resolve(dir, asString(asObject(manifest['experimental'])['evals']));
  const usual = entriesIn(dir).filter((entry) => /^evals$/i.test(path.basename(entry)));
  const folders = [...usual, moved].filter((folder) => isFolder(folder) && !isSkill(folder));
  return distinct(folders, (folder) => fs.realpathSync(folder)).filter(
    (folder) => isWithin(dir, folder) && !isWithin(fs.realpathSync(folder), dir),
  );
}

/** waza keeps its list beside the skill, and so do some authors. */
function listsIn(dir: string): string[] {
  const [waza, loose] = [path.join(dir, 'trigger_tests.yaml'), path.join(dir, 'evals.json')];
  return [
    ...[waza].filter(isRegularFile),
    ...[loose].filter((file) => isRegularFile(file) && contentOf(file) === 'list'),
  ];
}

/** The folder, and all below it but those of eval files, those of fixtures and those that git ignores. */
function treeOf(dir: string, repository: Repository): string[] {
  const evals = evalFoldersOf(dir).map((folder) => fs.realpathSync(folder));
  const isForeign = (folder: string): boolean =>
    isToolFolder(folder) ||
    (NOT_THE_PLUGINS.test(path.basename(folder)) && !isSkill(folder) && !hasManifest(folder));
  const inner = foldersIn(dir).filter(
    (one) => !isForeign(one) && !evals.includes(one) && repository.has(one),
  );
  return [dir, ...inner.flatMap((folder) => treeOf(folder, repository))];
}

function read(sighting: Sighting, suite: Suite): Eval[] {
  const { file } = sighting;
  const name = pathFrom(path.dirname(suite.owner), file);
  const alone = (task: Eval['task']): Eval[] => [{ name, id: name, file, line: 1, suite, task }];
  if (sighting.kind === 'other') return alone(new PassedOver(sighting.reason));
  const evals = orBroken(file, () => {
    if (!isWithin(suite.subject, fs.realpathSync(file)))
      throw new Error(`it is ${linkOutOf(suite.subject)}.`);
    return sighting.kind === 'case' ? [readCase(file, suite)] : readList(file, suite);
  });
  const all = evals instanceof FileError ? alone(evals) : numbered(evals, 'id');
  if (sighting.kind === 'list' || !sighting.mayBeData) return all;
  const asFixture = ({ message }: FileError) =>
    new PassedOver(`it is taken for a fixture, and cannot run: ${message}`);
  return all.flatMap((one) =>
    one.task instanceof FileError ? alone(asFixture(one.task)) : { ...one, mayBeData: true },
  );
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

const isOwner = (dir: string, { root }: Survey): boolean => dir === root || isSkill(dir) || hasManifest(dir);

const subjectOf = (dir: string, { root }: Survey): string =>
  selfAndAncestors(dir).find((one) => isWithin(root, one) && hasManifest(one)) ?? dir;

/** The skill that a file outside it tests: the one in its `skill_name`, or the one that its folder is named after. */
function skillTestedBy(file: string, owner: string, { skills }: Survey): Skill | undefined {
  const settings = settingsIn(file);
  const folders = [owner, path.dirname(file)].map((folder) => path.basename(folder));
  const names = [...SKILL_NAME.map((key) => asString(settings[key])), ...folders];
  // A repository may keep copies of a skill for several agents.
  const depth = ({ dir }: Skill): number => dir.split(path.sep).length;
  return names.flatMap((name) => skillsNamed(skills, name).sort((a, b) => depth(a) - depth(b)))[0];
}

/** Reads what was seen in a folder of evals that `owner` holds. */
function readIn(owner: string, folder: string, sighting: Sighting, survey: Survey): Eval[] {
  const { root, hidden, skills: all } = survey;
  const suiteOf = (subject: string, tested?: Skill): Suite => {
    const skills = all.filter(({ dir }) => isWithin(subject, dir));
    return { folder, owner, subject, plugin: subject, hidden, skills, tested, neighbours: all };
  };
  const holder = all.find(({ dir }) => dir === owner);
  if (holder ?? hasManifest(owner)) return read(sighting, suiteOf(subjectOf(owner, survey), holder));
  if (owner === root) return read(sighting, suiteOf(root));
  const tested = skillTestedBy(sighting.file, owner, survey);
  if (!tested) return read({ reason: NO_SKILL, ...sighting, kind: 'other' }, suiteOf(root));
  const { skills, plugin } = suiteOf(subjectOf(tested.dir, survey));
  return read(sighting, { ...suiteOf(root, tested), skills, plugin });
}

function evalsOf(owner: string, survey: Survey): Eval[] {
  const { root, hidden } = survey;
  const subject = isOwner(owner, survey) ? subjectOf(owner, survey) : root;
  const inFolders = evalFoldersOf(owner).flatMap((given) => {
    const folder = fs.realpathSync(given);
    const reason = `it is ${linkOutOf(subject)}. Move it into that folder`;
    if (!isWithin(subject, folder))
      return readIn(owner, given, { file: given, kind: 'other', reason }, survey);
    const evals = scan(folder, subject).flatMap((sighting) => readIn(owner, folder, sighting, survey));
    // Elsewhere, a folder of that name may hold the plugin's own code.
    if (isOwner(owner, survey) || evals.some(({ task }) => !(task instanceof PassedOver)))
      hidden.push(folder);
    return evals;
  });
  const beside = listsIn(owner).flatMap((file) => readIn(owner, owner, { file, kind: 'list' }, survey));
  return [...inFolders, ...beside];
}

/** What one eval gives to the agent is no eval itself. */
function withoutInputs(evals: Eval[]): Eval[] {
  const inputs = evals.flatMap(({ file, task }) =>
    (isTask(task) ? task.inputs : []).flatMap((input) =>
      'from' in input && !isWithin(input.from, file) ? input.from : [],
    ),
  );
  // One case may use the folder of another.
  const isInput = ({ file, task, mayBeData }: Eval): boolean =>
    (mayBeData || !isTask(task) || task.kind !== 'case') && inputs.some((input) => isWithin(input, file));
  return evals.filter((one) => !isInput(one));
}

/** Where its file really is, which differs behind a link. A case takes its whole folder. */
function realPlaceOf({ file, task }: Eval): string[] {
  if (task instanceof PassedOver) return [];
  const folder = isTask(task) && task.kind === 'case' ? [path.dirname(file)] : [];
  return [file, ...folder].map((one) => fs.realpathSync(one));
}

/** Every eval below `dir`, which may also be the `evals` folder itself. Throws when there is none. */
export function findEvals(dir: string): Eval[] {
  if (!isFolder(dir))
    throw new Error(`${dir} is no folder. Give the folder of the plugin or the skill that has the evals.`);
  const given = fs.realpathSync(dir);
  const isEvalFolder = !isSkill(given) && !hasManifest(given) && /^evals$/i.test(path.basename(given));
  const root = isEvalFolder ? path.dirname(given) : given;
  const tree = treeOf(root, new Repository(root));
  const hidden = tree.flatMap((folder) => [...listsIn(folder), path.join(folder, RECORDINGS)]);
  const survey = { root, hidden, skills: tree.filter(isSkill).map(readSkill) };

  const all = tree.map((owner) => evalsOf(owner, survey));
  const places = all.flat().flatMap(realPlaceOf);
  hidden.push(...places.filter((place) => !hidden.some((folder) => isWithin(folder, place))));
  const evals = withoutInputs(isEvalFolder ? (all[0] ?? []) : all.flat());
  const unread = evals.flatMap(({ name, task }) =>
    task instanceof PassedOver ? `\n  ${name}: ${task.reason}` : [],
  );
  if (evals.length > unread.length) return numbered(evals, 'name');
  throw new Error(
    `There are no eval files in ${dir}. The folder evals/ of a plugin or a skill needs an evals.json, a trigger set such as triggers.json, or folders with a prompt.md or a case.yaml.${unread.join('')}`,
  );
}
