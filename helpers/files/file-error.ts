import path from 'node:path';

/** Something wrong with a file that a person has written. Its stack is the line in that file, so a report shows it. */
export class FileError extends Error {
  constructor(
    readonly file: string,
    readonly line: number,
    readonly problem: string,
  ) {
    super(`${path.relative(process.cwd(), file)}:${line}: ${problem}`);
    this.stack = `Error: ${this.message}\n    at ${file}:${line}:1`;
  }
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** Refuses a stored file of a later release. `kind` is its format, such as `a recording`. */
export function refuseNewer(file: string, kind: string, version: number, newest: number): void {
  if (version <= newest) return;
  throw new Error(
    `${file} is ${kind} of version ${version}, and this fleetwright reads up to ${newest}. Upgrade it.`,
  );
}
