import fs from 'node:fs';
import { quote } from '../text/pattern.js';
import type { Timeline } from '../timeline/timeline.js';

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

  exists(): boolean {
    return fs.existsSync(this.path);
  }

  /** The content, with secrets masked. Throws when there is no such file. */
  text(): string {
    return this.#timeline.secrets.mask(fs.readFileSync(this.path, 'utf8'));
  }

  toString(): string {
    return `file(${quote(this.name)})`;
  }
}
