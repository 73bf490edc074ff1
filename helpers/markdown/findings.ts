import { FileError } from '../files/file-error.js';

/** A piece of a case, and the line where it starts. */
export interface Located {
  text: string;
  line: number;
}

/** Takes what is wrong with a case. It is refused when it could pass falsely, and doubted when it may be meant. */
export class Findings {
  readonly doubts: Located[] = [];

  constructor(readonly file: string) {}

  doubt(line: number, text: string): void {
    this.doubts.push({ line, text });
  }

  refuse(line: number, problem: string): never {
    throw new FileError(this.file, line, problem);
  }
}
