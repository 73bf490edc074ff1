import fs from 'node:fs';
import path from 'node:path';
import { runFolder } from '../settings/run-folder.js';

/** A cap on the tokens of a whole run. Every worker appends what it spends to one file, and reads the sum. */
export class RunBudget {
  readonly #file: string;

  constructor(private readonly cap: number) {
    fs.mkdirSync(runFolder(), { recursive: true, mode: 0o700 });
    this.#file = path.join(runFolder(), 'tokens');
    this.spend(0);
  }

  spend(tokens: number): void {
    fs.appendFileSync(this.#file, tokens > 0 ? `${tokens}\n` : '');
  }

  /** The failure's message, once the run is over its cap. */
  overrun(): string | undefined {
    const spent = fs
      .readFileSync(this.#file, 'utf8')
      .split('\n')
      .reduce((sum, line) => sum + Number(line), 0);
    if (spent <= this.cap) return undefined;
    return `token-budget-exceeded: the whole run used ${spent} total tokens and its cap is ${this.cap} (usage source: all tests so far). Run fewer tests, or raise E2E_RUN_MAX_TOKENS.`;
  }
}
