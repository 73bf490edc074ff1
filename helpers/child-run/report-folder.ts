// Puts a command's HTML report into a folder that may hold files of the user's.
import os from 'node:os';
import path from 'node:path';
import { walk } from '../files/walk.js';
import { fs } from '../libraries/lazy.js';
import { messageOf } from '../text/json.js';

/** Lists the files of the report that lies beside it. Only those are replaced by the next one. */
const LIST = '.fleetwright-report';

/** Throws for a path that cannot take a report. Call it before the work. */
export function checkReportDir(dir: string): void {
  try {
    const made = fs.mkdirSync(dir, { recursive: true });
    fs.accessSync(dir, fs.constants.W_OK);
    if (made) fs.removeSync(made);
  } catch (error) {
    throw new Error(
      `--report needs a folder that can be written to, and ${dir} is none (${messageOf(error)}).`,
      {
        cause: error,
      },
    );
  }
}

const namesBelow = (dir: string): string[] => walk(dir).map((file) => path.relative(dir, file));

function place(from: string, dir: string): string {
  fs.ensureDirSync(dir);
  const at = (name: string): string => path.join(dir, name);
  const listed = fs.existsSync(at(LIST)) ? fs.readFileSync(at(LIST), 'utf8').split('\n') : [];
  const names = namesBelow(from);
  const isTaken = (name: string): boolean =>
    !!fs.lstatSync(at(name), { throwIfNoEntry: false }) &&
    !listed.some((own) => own.split(path.sep)[0] === name);
  const isForeign = (name: string): boolean => fs.existsSync(at(name)) && !listed.includes(name);
  if (fs.readdirSync(from).some(isTaken) || names.some(isForeign)) return place(from, at('fleetwright'));

  for (const name of listed.filter((one) => one && !one.includes('..'))) fs.rmSync(at(name), { force: true });
  fs.writeFileSync(at(LIST), names.join('\n'));
  fs.copySync(from, dir);
  return dir;
}

/**
 * Copies the report in `from` to `dir`, by default a new temp folder, and says where it is. Where it would overwrite a
 * file of another's, it goes into a folder of its own there. A failure costs only the report.
 */
export function keepReport(
  from: string,
  dir: string | undefined,
  say: (line: string) => void,
): string | undefined {
  if (!fs.existsSync(from)) return undefined;
  try {
    return place(from, dir ?? fs.mkdtempSync(path.join(os.tmpdir(), 'fleetwright-report-')));
  } catch (error) {
    say(`The HTML report could not be written: ${messageOf(error)}`);
    return undefined;
  }
}
