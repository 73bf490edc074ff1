// The program that every tool is measured on: `node subject.cjs <mode> [megabytes]`.
const { writeSync } = process.getBuiltinModule('node:fs');

const [mode, megabytes] = process.argv.slice(2);
const stay = () => process.stdin.resume();

function flood(block) {
  const bytes = Buffer.from(block);
  for (let sent = 0; sent < megabytes * 1e6; sent += bytes.length) process.stdout.write(bytes);
  process.stdout.write('\nTHE-LAST-LINE\n');
  stay();
}

const MODES = {
  prompt() {
    process.stdin.on('data', (line) => writeSync(1, `echo:${String(line).trim()}\nready>`));
    writeSync(1, 'ready>');
  },
  keys() {
    let count = 0;
    process.stdin.setRawMode?.(true);
    process.stdin.on('data', () => writeSync(1, `\r\nkey ${++count}.`));
    writeSync(1, 'ready>');
  },
  die() {
    process.stdin.once('data', () => process.exit(1));
    writeSync(1, 'ready>');
  },
  lines: () =>
    flood(
      `\x1b[32mPASS\x1b[0m \x1b[1mtests/unit/module.test.ts\x1b[0m \x1b[2mall is well in this line\x1b[0m 12 ms\n`.repeat(
        500,
      ),
    ),
  line: () => flood('x'.repeat(50_000)),
};

MODES[mode]();
