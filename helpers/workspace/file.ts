import fs from 'node:fs';
import { quote } from '../text/pattern.js';
import type { Timeline } from '../timeline/timeline.js';
import { readRegularFile } from '../files/regular-file.js';

/** A path in the workspace. It is looked at anew on every check, and need not exist. */
export class WorkspaceFile {
  /** Absolute. */
  readonly path: string;
  /** As the test gave it. */
  readonly name: string;
  readonly #timeline: Timeline;

  /** @internal */
  constructor(path: string, name: string, timeline: Timeline) {
    this.path = path;
    this.name = name;
    this.#timeline = timeline;
  }

  /** @internal */
  get timeline(): Timeline {
    return this.#timeline;
  }

  /** A link counts, even one that leads nowhere. */
  exists(): boolean {
    try {
      return !!fs.lstatSync(this.path);
    } catch (error) {
      if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return false;
      throw error;
    }
  }

  /** The content, with secrets masked. Throws when there is no such file. */
  text(): string {
    return this.#timeline.secrets.mask(this.#read());
  }

  /** The content with its secrets, if it can be read. It is for matching, and must not be shown. @internal */
  realText(): string | undefined {
    try {
      return this.#read();
    } catch {
      return undefined;
    }
  }

  toString(): string {
    return `file(${quote(this.name)})`;
  }

  #read(): string {
    return readRegularFile(this.path).toString();
  }
}
