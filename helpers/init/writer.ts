// Writes the files of `init`, overwrites none, and keeps a line about each.
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { textIn } from '../files/text.js';
import { fs } from '../libraries/lazy.js';

export class Writer {
  readonly lines: string[] = [];

  /** Paths are shown from `rootDir`. */
  constructor(private readonly rootDir: string) {}

  has(file: string): boolean {
    return !!fs.lstatSync(file, { throwIfNoEntry: false });
  }

  create(file: string, content: string | Buffer): void {
    const name = pathFrom(this.rootDir, file);
    if (this.has(file)) return void this.lines.push(`kept     ${name}, which exists`);
    fs.outputFileSync(file, content, { flag: 'wx' });
    this.lines.push(`created  ${name}`);
  }

  ignore(dir: string, wanted: string[]): void {
    const file = path.join(dir, '.gitignore');
    const [name, text] = [pathFrom(this.rootDir, file), textIn(file)];
    const bare = (line: string): string => line.trim().replace(/^\/|\/$/g, '');
    const missing = wanted.filter((line) => !text.split('\n').map(bare).includes(bare(line)));
    if (missing.length === 0) return void this.lines.push(`kept     ${name}`);
    const ending = text.includes('\r\n') ? '\r\n' : '\n';
    fs.appendFileSync(
      file,
      (text && !text.endsWith('\n') ? ending : '') + missing.map((line) => line + ending).join(''),
    );
    this.lines.push(`added    ${missing.join(' ')} to ${name}`);
  }
}
