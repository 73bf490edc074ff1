// Checks of what the session left in the project, which starts empty.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../files/paths.js';
import type { Workspace } from '../launch/workspace.js';
import type { Model } from '../model/model.js';
import { call, type Code, type Printer } from './printer.js';

const MOST_FILES = 20;
const LONGEST_CONTENT = 2000;
/** Bytes that are no text, a time, a date, an id. */
const DIFFERS_NEXT_TIME = /[\0\ufffd]|\d:\d\d|\d{4}-\d\d-\d\d|\d{10}|[0-9a-f]{8}-[0-9a-f]{4}|[0-9a-f]{16}/;

export async function fileChecks(workspace: Workspace, model: Model, printer: Printer): Promise<Code[]> {
  const { projectDir } = workspace;
  const listed = await workspace.git.raw('ls-files', '-z', '--cached', '--others', '--exclude-standard');
  const names = listed.split('\0').filter((name) => name && !DIFFERS_NEXT_TIME.test(name));
  const expecting = (name: string, matcher: string, ...args: unknown[]): Code =>
    call(`await expect(${printer.flat(call('workspace.file', name))}).${matcher}`, ...args);

  const made = names
    .sort()
    .slice(0, MOST_FILES)
    .flatMap((name) => {
      const file = workspace.file(`./${name}`);
      if (!file.exists()) return [];
      const stats = fs.lstatSync(file.path);
      const content = stats.isFile() && stats.size <= LONGEST_CONTENT && file.realText();
      // The printer has an expression for the workspace, whose name holds a time.
      return content && !DIFFERS_NEXT_TIME.test(content.replaceAll(workspace.root, ''))
        ? expecting(name, 'toHaveContent', content)
        : expecting(name, 'toExist');
    });

  // What the model tried to write, and the person did not allow.
  const refused = model.toolLog.all().flatMap(({ kind, values: { path: given } }) => {
    if (kind !== 'write' || typeof given !== 'string') return [];
    const file = path.resolve(projectDir, given);
    return fs.existsSync(file) || !isWithin(projectDir, file) ? [] : path.relative(projectDir, file);
  });
  return [...made, ...[...new Set(refused)].map((name) => expecting(name, 'not.toExist'))];
}
