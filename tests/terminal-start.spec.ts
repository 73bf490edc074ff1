import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'fleetwright';
import { errorOf } from './support/programs.js';

test.skip(process.platform !== 'linux', 'it changes a binary and reads /proc');

function changedBinary(change) {
  const bytes = fs.readFileSync('/bin/true');
  change(bytes);
  return bytes;
}

const install = (workspace, content) =>
  fs.writeFileSync(workspace.file('tool').path, content, { mode: 0o755 });

const UNSTARTABLE = {
  'a script with CRLF': [() => '#!/bin/sh\r\necho hi\r\n', /not CRLF/],
  'an env script with CRLF': [() => '#!/usr/bin/env sh\r\necho hi\r\n', /not CRLF/],
  'a missing interpreter': [() => '#!/no/such/shell\n', /\/no\/such\/shell, is missing/],
  'an interpreter that env cannot find': [() => '#!/usr/bin/env no-such-shell\n', /is not on PATH/],
  'an interpreter that is not executable': [() => '#!/etc/passwd\n', /EACCES|Permission denied/],
  'a script that is its own interpreter': [() => '#!./tool\n', /ELOOP|Too many levels/],
  'a binary whose loader is missing': [
    () => changedBinary((bytes) => bytes.write('/no-', bytes.indexOf('/ld-'))),
    /loader that it names is missing/,
  ],
  'too long an argument': [() => '#!/bin/sh\n', /too long/, ['x'.repeat(3_000_000)]],
  'a NUL in an argument': [() => '#!/bin/sh\n', /NUL/, ['a\0b']],
  'a NUL in a variable': [() => '#!/bin/sh\n', /variable A has a NUL/, [], { env: { A: 'a\0b' } }],
};

for (const [what, [content, reason, args = [], options]] of Object.entries(UNSTARTABLE)) {
  test(`${what} is start-failed, from run and from launch`, async ({ workspace }) => {
    install(workspace, content());

    for (const how of ['run', 'launch']) {
      const { code, message } = await errorOf(workspace[how]('./tool', args, options));
      expect([how, code, message]).toEqual([how, 'start-failed', expect.stringMatching(reason)]);
    }
  });
}

test('a binary that the system refuses ends with a failure that names it', async ({ workspace }) => {
  install(workspace, Buffer.from('cffaedfe0c000001', 'hex'));

  const { exitCode, stderr } = await workspace.run('./tool', []);

  expect(exitCode).toBeGreaterThan(1);
  expect(stderr).toContain('tool');
});

const STARTABLE = {
  'a script without a #! line': 'the_code_that_it_ends_with=1; exit $the_code_that_it_ends_with\n',
  'a script with bytes behind it': 'exit 1\n\0\x01',
  'an env script with options': '#!/usr/bin/env -S sh -e\nexit 1\n',
  'a script whose own exec fails': '#!/bin/sh\necho "execvp failed" >&2; exit 1\n',
};

for (const [what, content] of Object.entries(STARTABLE)) {
  test(`${what} starts, and has its exit code`, async ({ workspace }) => {
    install(workspace, content);

    expect((await workspace.run('./tool', [])).exitCode).toBe(1);
    await expect(await workspace.launch('./tool', [])).toHaveExited({ exitCode: 1 });
  });
}

test("no child has another's pty", async ({ workspace }) => {
  const count = 'echo "ptys=$(ls -l /proc/$$/fd | grep -c ptmx)"';
  const [closed] = [await workspace.launch('cat', []), await workspace.launch('cat', [])];
  await closed.close();
  await workspace.launch('cat', []);
  await workspace.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${count} > counted` });
  fs.chmodSync(workspace.file('.git/hooks/pre-commit').path, 0o755);

  await expect(await workspace.launch('sh', ['-c', count])).toShow('ptys=0');
  expect((await workspace.run('sh', ['-c', count])).stdout).toBe('ptys=0\n');
  expect((await promisify(execFile)('sh', ['-c', count])).stdout).toBe('ptys=0\n');
  await workspace.git.raw(['commit', '--allow-empty', '-m', 'count']);
  await expect(workspace.file('counted')).toHaveContent('ptys=0\n');
});
