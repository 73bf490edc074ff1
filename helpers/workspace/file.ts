import fs from 'node:fs';
import type { Timeline } from '../timeline/timeline.js';

/** A path in the workspace. It is looked at anew on every check, and need not exist. */
export class WorkspaceFile {
  readonly #timeline: Timeline;

  constructor(
    /** Absolute. */
    readonly path: string,
    /** As the test gave it. */
    readonly name: string,
    timeline: Timeline,
  ) {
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
}
