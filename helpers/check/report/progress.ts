// How far a check has come. A terminal has a line for each agent, which is redrawn. A log gets one for each that ends.
import { shorten, squeeze } from '../../text/pattern.js';
import { plain } from '../../text/printable.js';
import type { CheckNews } from '../job.js';
import { statusOf } from '../result.js';

interface State {
  total: number;
  done: number;
  failed: number;
  running: Set<string>;
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

export class Progress {
  readonly #states = new Map<string, State>();
  #timer: NodeJS.Timeout | undefined;
  #frame = 0;
  #drawn = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  /** `due` has the number of plugins for each agent. */
  begin(dir: string, due: Record<string, number>): void {
    for (const [agent, total] of Object.entries(due))
      this.#states.set(agent, { total, done: 0, failed: 0, running: new Set() });
    this.stream.write(`Checking ${dir} on ${Object.keys(due).join(', ')}\n`);
    if (this.stream.isTTY && this.stream.getColorDepth() > 1)
      this.#timer = setInterval(() => this.#draw(), FRAME_MS);
  }

  hear({ agent, plugin, verdict }: CheckNews): void {
    const state = this.#states.get(agent);
    if (!state) return;
    const name = squeeze(plain(plugin));
    if (!verdict) return void state.running.add(name);
    state.running.delete(name);
    state.done++;
    state.failed += verdict.rows.filter((row) => statusOf(row) === 'failed').length;
    if (!this.#timer)
      this.stream.write(
        `  ${agent} is done${state.total > 1 ? ` with ${name}, ${state.done} of ${state.total}` : ''}\n`,
      );
  }

  end(): void {
    clearInterval(this.#timer);
    this.#erase();
  }

  #erase(): void {
    if (this.#drawn === 0) return;
    this.stream.moveCursor(0, -this.#drawn);
    this.stream.cursorTo(0);
    this.stream.clearScreenDown();
    this.#drawn = 0;
  }

  #draw(): void {
    const spinner = SPINNER[this.#frame++ % SPINNER.length];
    const lines = [...this.#states].map(([agent, { total, done, failed, running }]) => {
      const sign = running.size > 0 ? spinner : done < total ? '·' : failed > 0 ? '✗' : '✓';
      const words = [
        total > 1 && `${done} of ${total}`,
        failed > 0 && `${failed} failed`,
        [...running].join(', '),
      ];
      return shorten(
        `  ${sign} ${agent}  ${words.filter(Boolean).join('  ')}`,
        (this.stream.columns || 80) - 1,
      );
    });
    this.#erase();
    this.stream.write(`${lines.join('\n')}\n`);
    this.#drawn = lines.length;
  }
}
