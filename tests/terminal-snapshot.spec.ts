import fs from 'node:fs';
import { expect } from 'fleetwright';
import { config, spec, test } from './support/inline-project.js';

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
  '# fleetwright screen v1 40x30\nhello in <workspace>/project\ntick <masked>\n# styles\n0: "hello" fg=green\n';

test('a missing snapshot is written and fails the test', async ({ inner, workspace }) => {
  const { tests } = await inner.run(FILES, { env: { WORD: 'hello' } });

  expect(tests[0].error).toContain("A snapshot doesn't exist at screens/hello.txt");
  await expect(workspace.file('screens/hello.txt')).toHaveContent(STORED);
});

test('a version 1 snapshot matches, also with CRLF and a byte order mark', async ({ inner }) => {
  const files = { ...FILES, 'screens/hello.txt': `\uFEFF${STORED.replaceAll('\n', '\r\n')}` };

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
