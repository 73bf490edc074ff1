import { StringDecoder } from 'node:string_decoder';
import fc from 'fast-check';
import { expect, test } from 'fleetwright';
import { Screen } from '../helpers/screen/screen.js';
import { search } from '../helpers/screen/search.js';
import { renderSnapshot } from '../helpers/terminal/snapshot.js';
import { Secrets } from '../helpers/text/secrets.js';

const RUNS = { seed: 20_260_101, numRuns: 200 };
const CHARACTERS = ['a', 'b', 'Z', ' ', '漢', 'ü', 'e\u0301', '✅', '👍🏽', '👨‍👩‍👧', '🇵🇱', '❤️'];
const CONTROLS = [
  '\r\n',
  '\r',
  '\b',
  '\t',
  '\x1b[31m',
  '\x1b[0m',
  '\x1b[2;3H',
  '\x1b[K',
  '\x1b[2J',
  '\x1b[2;4r',
  '\x1bM',
  '\x1b]0;tïtle\x07',
  '\x1b[?1049h',
  '\x1b[?1049l',
  '\x1b[?2026h',
  '\x1b[?2026l',
];

function frameAfter(chunks, cols = 12, rows = 5) {
  const screen = new Screen({ cols, rows, scrollback: 50, colorScheme: 'dark' }, new Secrets(), () => {});
  const decoder = new StringDecoder();
  for (const chunk of chunks) {
    screen.write(decoder.write(Buffer.from(chunk)));
    screen.frame();
  }
  return screen.frame();
}

test('any split of a byte stream gives the same screen', () => {
  const stream = fc.array(fc.constantFrom(...CHARACTERS, ...CONTROLS), { maxLength: 80, size: 'max' });
  const view = (frame) => [renderSnapshot(frame, {}, { colors: true }), frame.state.cursor, frame.title];

  fc.assert(
    fc.property(stream, fc.array(fc.nat(), { size: 'medium' }), (parts, seeds) => {
      const bytes = Buffer.from(parts.join(''));
      const cuts = [0, ...seeds.map((seed) => seed % (bytes.length + 1)).sort((a, b) => a - b)];
      const chunks = cuts.map((from, index) => bytes.subarray(from, cuts[index + 1]));

      expect(view(frameAfter(chunks))).toEqual(view(frameAfter([bytes])));
    }),
    RUNS,
  );
});

test("a locator's cells hold its text", () => {
  const text = (minLength) =>
    fc.array(fc.constantFrom(...CHARACTERS), { minLength, maxLength: 15 }).map((parts) => parts.join(''));

  fc.assert(
    fc.property(text(0), text(1), text(0), fc.integer({ min: 5, max: 30 }), (before, wanted, after, cols) => {
      const frame = frameAfter([before + wanted + after], cols, 30);

      const matches = search(frame, wanted);

      expect(matches).not.toEqual([]);
      for (const match of matches) {
        const onScreen = match.cells().map(({ row, col }) => frame.state.lines[row].getCell(col).getChars());
        expect(onScreen.join('')).toBe(wanted);
      }
    }),
    RUNS,
  );
});
