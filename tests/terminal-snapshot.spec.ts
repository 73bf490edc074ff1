import fs from 'node:fs';
import { expect } from 'fleetwright';
import { renderSnapshot } from '../helpers/terminal/snapshot.js';
import { config, spec, test } from './support/inline-project.js';
import { newScreen } from './support/terminals.js';

const FILES = {
  'playwright.config.ts': config(`snapshotPathTemplate: 'screens/{arg}{ext}'`),
  'a.spec.ts': spec(`test('screen', async ({ workspace }) => {
    const code = \`console.log('\\\\x1b[32m' + process.argv[1] + '\\\\x1b[0m in ' + process.cwd());
      let n = 0; setInterval(() => process.stdout.write('\\\\rtick ' + n++), 20);\`;
    const terminal = await workspace.launch('node', ['-e', code, process.env.WORD], { cols: 40 });
    await expect(terminal).toShow('tick');
    await expect(terminal).toMatchScreen('hello', { mask: [/(?<=tick )\\d+/], colors: true, timeout: 1500 });
  });`),
};

const STORED =
  '# fleetwright screen v2 40x30\nhello in <workspace>/project\ntick <masked>\n# styles\n0:0-4 "hello" fg=green\n';
const STORED_V1 =
  '# fleetwright screen v1 40x30\nhello in <workspace>/project\ntick <masked>\n# styles\n0: "hello" fg=green\n';

test('a missing snapshot is written and fails the test', async ({ inner, workspace }) => {
  const { tests } = await inner.run(FILES, { env: { WORD: 'hello' } });

  expect(tests[0].error).toContain("A snapshot doesn't exist at screens/hello.txt");
  await expect(workspace.file('screens/hello.txt')).toHaveContent(STORED);
});

test('a version 1 snapshot matches, also with CRLF and a byte order mark', async ({ inner }) => {
  const files = { ...FILES, 'screens/hello.txt': `\uFEFF${STORED_V1.replaceAll('\n', '\r\n')}` };

  const { tests } = await inner.run(files, { env: { WORD: 'hello' } });

  expect(tests[0].error || tests[0].status).toBe('passed');
});

test('a changed screen shows a diff, and --update-snapshots stores it', async ({ inner, workspace }) => {
  const files = { ...FILES, 'screens/hello.txt': STORED };

  const failed = await inner.run(files, { env: { WORD: 'howdy' } });
  expect(failed.tests[0].error).toMatch(/- hello in <workspace>\/project\n\+ howdy in/);
  expect(fs.readFileSync(workspace.file('screens/hello.txt').path, 'utf8')).toBe(STORED);

  const updated = await inner.run({}, { env: { WORD: 'howdy' }, args: ['--update-snapshots'] });
  expect(updated.exitCode).toBe(0);
  await expect(workspace.file('screens/hello.txt')).toHaveContent(STORED.replaceAll('hello', 'howdy'));
});

test('a version 1 file with colours matches as it was stored, and only `all` rewrites it', async ({
  inner,
  workspace,
}) => {
  const sample = (name) => fs.readFileSync(new URL(`samples/screen-v1/${name}`, import.meta.url), 'utf8');
  const files = {
    ...FILES,
    'output.json': sample('output.json'),
    'screens/colors.txt': sample('colors.txt'),
    'a.spec.ts': spec(`test('screen', async ({ workspace }) => {
      const code = 'process.stdout.write(require(process.argv[1]).replace("CWD", process.cwd()))';
      const terminal = await workspace.launch('node', ['-e', code, process.cwd() + '/output.json'], { cols: 30, rows: 20 });
      await terminal.waitForExit();
      await expect(terminal).toMatchScreen('colors', { colors: true, mask: [/\\d+:\\d+/] });
    });`),
  };

  const { tests } = await inner.run(files, { args: ['--update-snapshots'] });
  expect(tests[0].error || tests[0].status).toBe('passed');
  expect(workspace.file('screens/colors.txt').text()).toBe(sample('colors.txt'));

  await inner.run({}, { args: ['--update-snapshots=all'] });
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
