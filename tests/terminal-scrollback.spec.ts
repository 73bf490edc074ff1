import fc from 'fast-check';
import { expect, test } from 'fleetwright';
import { pacedWait } from '../helpers/terminal/paced-wait.js';
import { Signal, waitUntil } from '../helpers/wait/wait.js';
import { newScreen } from './support/terminals.js';

test('a scrollback that was read all along is the same as one that is read at the end', () => {
  const output = [
    'a\r\n',
    'a longer line that wraps\r\n',
    '\n\n\n',
    '\x1b[3J',
    '\x1b[2J',
    '\x1bc',
    '\x1b[1;2r',
  ];
  const modes = ['\x1b[r', '\x1b[?1049h', '\x1b[?1049l', '\x1b[2S', '\x1b[H', '\x1bM'];
  const size = fc.record({ cols: fc.integer({ min: 5, max: 30 }), rows: fc.integer({ min: 2, max: 6 }) });
  const step = fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...output, ...modes) }, size);

  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      const [watched, unwatched] = [newScreen({ scrollback: 6 }), newScreen({ scrollback: 6 })];
      for (const [index, next] of steps.entries()) {
        for (const screen of [watched, unwatched]) {
          if (typeof next === 'string') screen.write(index + next);
          else screen.resize(next);
        }
        watched.fullFrame().text();
      }

      expect(watched.fullFrame().text()).toBe(unwatched.fullFrame().text());
    }),
    { seed: 20_260_101, numRuns: 300 },
  );
});

test('a line of the scrollback is the same object at each look, so its text is read once', () => {
  const screen = newScreen();
  screen.write('line\r\n'.repeat(100));
  const before = screen.fullFrame().state.lines[10];

  screen.write('line\r\n');

  expect(screen.fullFrame().state.lines[9]).toBe(before);
});

test('a costly wait does not look at every piece of output, and still sees the last', async () => {
  const output = new Signal();
  let [looks, printed] = [0, 0];
  const holds = () => {
    looks++;
    for (const end = performance.now() + 20; performance.now() < end;);
    return printed === 100;
  };

  const outcome = pacedWait({ holds, wakeOn: [], timeout: 0 }, output, waitUntil);
  while (printed < 100) {
    printed++;
    output.emit();
  }

  expect([await outcome, looks]).toEqual(['held', 2]);
});
