// The paths that differ between runs and machines, and what stands for them in recordings and snapshots.
import os from 'node:os';
import path from 'node:path';
import { escapeRegExp } from '../text/pattern.js';
import type { Folders } from './folders.js';

/** Texts of this machine and of this test, each with the placeholder that is stored for it. */
export interface Places {
  /** Folders such as `/root`, which is also the start or the end of other paths. */
  machine: [text: string, placeholder: string][];
  /** These have a random part, so they mean the test's own folder wherever they stand. */
  own: Record<string, string>;
}

/** What differs from one test to the next, each with the placeholder that stands for it in a stored file. */
export function placesOf({ root, tempDir }: Folders, gatewayUrl: string): Record<string, string> {
  return {
    [root]: '<workspace>',
    [path.basename(root)]: '<workspace-name>',
    // Some CLIs name a folder after the project's path.
    [root.replace(/[^A-Za-z0-9]/g, '-')]: '<workspace-dashed>',
    [tempDir]: '<temp>',
    [gatewayUrl]: '<gateway>',
  };
}

/** `rootDir` is where the config file is. */
export const machinePlaces = (rootDir: string): Places['machine'] => [
  [os.homedir(), '<runner-home>'],
  [rootDir, '<config-dir>'],
  [process.execPath, '<node>'],
];

const IN_A_NAME = String.raw`[\p{L}\p{N}_]`;
/** Not inside a name or a longer path. It may follow a colour, a written `\n`, or a flag such as `-I`. */
const STARTS = String.raw`(?:(?<!${IN_A_NAME}-?|[.~])|(?<=\x1b\[[\d;]*m|\\[nrt]|\s-[A-Za-z]))`;
const ENDS = String.raw`(?![.-]?${IN_A_NAME})`;

/** Swaps paths for placeholders and back. A text that only looks like a placeholder is stored as `<!temp>`. */
export class Placeholders {
  readonly #byText: Map<string, string>;
  readonly #byPlaceholder: Map<string, string>;
  readonly #texts: RegExp;
  readonly #placeholders: RegExp;

  constructor({ machine, own }: Places) {
    const all = [...machine, ...Object.entries(own)];
    this.#byText = new Map(all.filter(([text]) => text.length > 1));
    // The config may lie in the home itself on one machine and not on the next, and `/` is a folder too.
    this.#byPlaceholder = new Map(all.map(([text, placeholder]) => [placeholder, text]));
    const paths = [...this.#byText.keys()]
      .sort((a, b) => b.length - a.length)
      .map((text) => {
        const source = escapeRegExp(text);
        if (text in own) return `${source}(?![A-Za-z0-9])`;
        // The last condition leaves the tag </root> alone.
        return `(?=${source})${STARTS}${source}${ENDS}(?!(?<=<${source})>)`;
      });
    const names = [...this.#byPlaceholder.keys()].map((placeholder) =>
      escapeRegExp(placeholder.slice(1, -1)),
    );
    this.#texts = new RegExp(paths.join('|'), 'gu');
    this.#placeholders = new RegExp(`<(!*)(${names.join('|')})>`, 'g');
  }

  /** For a text that is only compared. */
  readonly replace = (text: string): string =>
    text.replace(this.#texts, (found) => this.#byText.get(found) ?? found);

  /** For storing. */
  readonly hide = (text: string): string => this.replace(text.replace(this.#placeholders, '<!$1$2>'));

  /** For playing. */
  readonly fill = (text: string): string =>
    text.replace(this.#placeholders, (found, marks: string, name: string) =>
      marks ? `<${marks.slice(1)}${name}>` : (this.#byPlaceholder.get(found) ?? found),
    );
}
