import fs from 'node:fs';
import { expect } from 'fleetwright';
import { renderSnapshot } from '../helpers/terminal/snapshot.js';
import { config, sharedRun, spec, test } from './support/inline-project.js';
import { newScreen } from './support/terminals.js';

const CONFIG = { 'playwright.config.js': config(`snapshotPathTemplate: 'screens/{arg}{ext}'`) };

/** A test that holds a screen with `word` against the snapshot `name`. */
const matching = (name, word) => `test('${name}', async ({ workspace }) => {
  const code = \`console.log('\\\\x1b[32m${word}\\\\x1b[0m in ' + process.cwd());
    let n = 0; setInterval(() => process.stdout.write('\\\\rtick ' + n++), 20);\`;
  const terminal = await workspace.launch('node', ['-e', code], { cols: 40 });
  await expect(terminal).toShow('tick');
  await expect(terminal).toMatchScreen('${name}', { mask: [/(?<=tick )\\d+/], colors: true, timeout: 1500 });
});`;

const STORED =
  '# fleetwright screen v2 40x30\nhello in <workspace>/project\ntick <masked>\n# styles\n0:0-4 "hello" fg=green\n';
const STORED_V1 =
  '# fleetwright screen v1 40x30\nhello in <workspace>/project\ntick <masked>\n# styles\n0: "hello" fg=green\n';

const sample = (name) => fs.readFileSync(new URL(`samples/screen-v1/${name}`, import.meta.url), 'utf8');
const COLORS = {
  'output.json': sample('output.json'),
  'screens/colors.txt': sample('colors.txt'),
  'colors.spec.js': spec(`test('colors', async ({ workspace }) => {
    const code = 'process.stdout.write(require(process.argv[1]).replace("CWD", process.cwd()))';
    const terminal = await workspace.launch('node', ['-e', code, process.cwd() + '/output.json'], { cols: 30, rows: 20 });
    await terminal.waitForExit();
    await expect(terminal).toMatchScreen('colors', { colors: true, mask: [/\\d+:\\d+/] });
  });`),
};

test.describe('by default', () => {
  const run = sharedRun({
    ...CONFIG,
    'screens/saved.txt': `\uFEFF${STORED_V1.replaceAll('\n', '\r\n')}`,
    'screens/changed.txt': STORED,
    'a.spec.js': spec(
      matching('saved', 'hello') + matching('missing', 'hello') + matching('changed', 'howdy'),
    ),
  });

  test('a missing snapshot is written and fails the test', async () => {
    expect(run.byTitle.missing.error).toContain("A snapshot doesn't exist at screens/missing.txt");
    await expect(run.workspace.file('screens/missing.txt')).toHaveContent(STORED);
  });

  test('a version 1 snapshot matches, also with CRLF and a byte order mark', () => {
    expect(run.byTitle.saved.error || run.byTitle.saved.status).toBe('passed');
  });

  test('a changed screen shows a diff', () => {
    expect(run.byTitle.changed.error).toMatch(/- hello in <workspace>\/project\n\+ howdy in/);
    expect(run.workspace.file('screens/changed.txt').text()).toBe(STORED);
  });
});

test.describe('under --update-snapshots', () => {
  const run = sharedRun(
    { ...CONFIG, ...COLORS, 'screens/changed.txt': STORED, 'a.spec.js': spec(matching('changed', 'howdy')) },
    { args: ['--update-snapshots'] },
  );

  test('a changed screen is stored', async () => {
    expect(run.exitCode).toBe(0);
    await expect(run.workspace.file('screens/changed.txt')).toHaveContent(
      STORED.replaceAll('hello', 'howdy'),
    );
  });

  test('a version 1 file with colours matches as it was stored', () => {
    expect(run.byTitle.colors.error || run.byTitle.colors.status).toBe('passed');
    expect(run.workspace.file('screens/colors.txt').text()).toBe(sample('colors.txt'));
  });
});

test('--update-snapshots=all rewrites a version 1 file', async ({ inner, workspace }) => {
  await inner.run({ ...CONFIG, ...COLORS }, { args: ['--update-snapshots=all'] });

  expect(workspace.file('screens/colors.txt').text()).toContain('# fleetwright screen v2 30x20\n');
});

function stylesOf(output, options = {}, places = {}) {
  const screen = newScreen({ cols: 30 });
  screen.write(output);
  return renderSnapshot(screen.frame(), places, { colors: true, ...options }).split('# styles\n')[1];
}

test('styles have their columns, blanks and wide characters included', () => {
  expect(stylesOf('\x1b[7m[ ]\x1b[0m a [ ] b')).toBe('0:0-2 "[ ]" inverse\n');
  expect(stylesOf('[ ] a \x1b[7m[ ]\x1b[0m b')).toBe('0:6-8 "[ ]" inverse\n');
  expect(stylesOf('漢\x1b[41m 字  \x1b[0m\r\n\x1b[27C\x1b[42m\x1b[K')).toBe(
    '0:2-6 " 字  " bg=red\n1:27-29 "   " bg=green\n',
  );
});

test('the columns after a placeholder do not depend on what it replaced', () => {
  const bar = (path, clock) =>
    stylesOf(`\x1b[44m${`${path} ${clock}`.padEnd(24)}\x1b[1mok`, { mask: [/\d+s/] }, { [path]: '<w>' });

  expect(bar('/tmp/a', '9s')).toBe('0:0-3 "<w> " bg=blue\n0:12-13 "  " bg=blue\n0:14-15 "ok" bg=blue bold\n');
  expect(bar('/tmp/longer', '100s')).toBe(bar('/tmp/a', '9s'));
});

test('a snapshot without colours is still written as version 1', () => {
  expect(renderSnapshot(newScreen().frame(), {}, {})).toMatch(/^# fleetwright screen v1 /);
});
