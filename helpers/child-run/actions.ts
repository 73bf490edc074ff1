// What a command tells GitHub Actions: https://docs.github.com/actions/reference/workflows-and-actions/workflow-commands
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, pathFrom, realPathOf } from '../files/paths.js';
import { runnerEnvironment, summaryFile } from '../settings/settings.js';
import { messageOf } from '../text/json.js';
import { topOf } from '../workspace/git-files.js';

/** GitHub drops a summary of more than 1 MiB. */
const LONGEST_SUMMARY = 1_000_000;

export const isUnderActions = (): boolean => runnerEnvironment()['GITHUB_ACTIONS'] === 'true';

/** Turns a path from `dir` into one from the top of its repository, as a pull request has them. */
export function pathsInRepository(dir: string): (file: string) => string {
  const real = realPathOf(dir) ?? dir;
  const workspace = realPathOf(runnerEnvironment()['GITHUB_WORKSPACE'] || dir);
  const top = topOf(real) ?? (workspace && isWithin(workspace, real) ? workspace : real);
  return (file) => pathFrom(top, path.resolve(real, file)) || '.';
}

interface Annotation {
  level: 'error' | 'warning' | 'notice';
  title: string;
  message: string;
  file?: string;
  line?: number;
}

/** The line of the log that makes it. */
export function annotation({ level, message, title, file, line }: Annotation): string {
  const properties = Object.entries({ file, line, title }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${properties.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

/** Adds to the job's summary, where there is one. A failure to do so changes no verdict. */
export function addToSummary(markdown: () => string, say: (line: string) => void): void {
  const file = summaryFile();
  if (!file) return;
  const whole = Buffer.from(`\n${markdown()}\n`);
  const note = whole.length > LONGEST_SUMMARY ? '\n\nThe rest is in the log.\n' : '';
  const kept = note ? whole.subarray(0, whole.lastIndexOf('\n', LONGEST_SUMMARY)) : whole;
  try {
    fs.appendFileSync(file, kept.toString() + note);
  } catch (error) {
    say(`The job's summary could not be written: ${messageOf(error)}`);
  }
}
