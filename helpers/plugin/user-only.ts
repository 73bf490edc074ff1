import fs from 'node:fs';
import path from 'node:path';
import { isRegularFile } from '../files/regular-file.js';
import { textIn } from '../files/paths.js';

/** Whether a folder below `dir` is this skill, and says that only a person may call it. No request lists such a skill. */
export function hasUserOnlySkill(dir: string, name: string): boolean {
  const file = path.join(dir, 'SKILL.md');
  if (path.basename(dir) === name.split(':').at(-1) && isRegularFile(file))
    return /^disable-model-invocation:\s*["']?true/m.test(textIn(file));
  return fs
    .readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name))
    .some((entry) => hasUserOnlySkill(path.join(dir, entry.name), name));
}
