import path from 'node:path';

/** A piece of a case, and the line where it starts. */
export interface Located {
  text: string;
  line: number;
}

/** Something wrong with a case's file. Its stack is the line in that file, so a report shows it. */
export class CaseError extends Error {
  constructor(file: string, line: number, problem: string) {
    super(`${path.relative(process.cwd(), file)}:${line}: ${problem}`);
    this.stack = `Error: ${this.message}\n    at ${file}:${line}:1`;
  }
}

/** Takes what is wrong with a case. It is refused when it could pass falsely, and doubted when it may be meant. */
export class Findings {
  readonly doubts: Located[] = [];

  constructor(readonly file: string) {}

  doubt(line: number, text: string): void {
    this.doubts.push({ line, text });
  }

  refuse(line: number, problem: string): never {
    throw new CaseError(this.file, line, problem);
  }
}
