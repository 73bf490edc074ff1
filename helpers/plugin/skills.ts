// What a skill is, and where the skills of a folder are.
import path from 'node:path';
import { parseDocument } from '../files/front-matter.js';
import { isRegularFile } from '../files/regular-file.js';
import { readText } from '../files/text.js';
import { foldersIn, isToolFolder } from '../files/walk.js';
import { asString } from '../text/json.js';

export const SKILL_FILE = 'SKILL.md';

export interface Skill {
  dir: string;
  /** That of its front matter first. Some CLIs go by that of its folder. */
  names: string[];
  /** Only a person may call it, so no request lists it. */
  isUserOnly: boolean;
}

export const isSkill = (dir: string): boolean => isRegularFile(path.join(dir, SKILL_FILE));

export function readSkill(dir: string): Skill {
  const { fields } = parseDocument(readText(path.join(dir, SKILL_FILE)));
  const names = new Set([asString(fields['name']), path.basename(dir)].filter(Boolean));
  return { dir, names: [...names], isUserOnly: String(fields['disable-model-invocation']) === 'true' };
}

/** Whether a folder at or below `dir` is the skill of this name, and is only for a person. */
export function hasUserOnlySkill(dir: string, name: string): boolean {
  if (path.basename(dir) === name.split(':').at(-1) && isSkill(dir)) return readSkill(dir).isUserOnly;
  return foldersIn(dir).some((folder) => !isToolFolder(folder) && hasUserOnlySkill(folder, name));
}
