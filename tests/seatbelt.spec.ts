// The sandbox of macOS, as far as it runs elsewhere. A reader of profiles says what their rules mean, where the last
// that matches decides. For the proof, programs of our own take the place of sandbox-exec.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'fleetwright';
import { isWithin } from '../helpers/files/paths.js';
import { prove, sandboxLack } from '../helpers/spawn/sandbox.js';
import { Seatbelt } from '../helpers/spawn/seatbelt.js';
import { replacing } from './support/replacing.js';

/** Tells whether the profile in a command line allows an operation on a path, or on an address. */
function reading([, , profile, ...rest]) {
  const params = new Map(rest.slice(0, -1).map((word) => /^-D(\w+)=(.*)$/s.exec(word).slice(1)));
  const matches = {
    subpath: (value, target) => isWithin(value, target),
    literal: (value, target) => value === target,
    regex: (value, target) => new RegExp(value).test(target),
    ip: (value, target) => !target.startsWith('/') && (value === '*:*' || target.startsWith('localhost:')),
  };
  const rules = profile
    .split('\n')
    .slice(1)
    .map((line) => {
      const [, verb, operations] = /^\((allow|deny) ([^()]+)/.exec(line);
      const [, kind, param, text] =
        /(subpath|literal|regex|ip) (?:\(param "(\w+)"\)|#?"(.*?)")/.exec(line) ?? [];
      const holds = (target) => !kind || matches[kind](params.get(param) ?? text, target);
      return { allows: verb === 'allow', operations: operations.trim().split(' '), holds };
    });
  return (operation, target) =>
    rules.findLast(
      (rule) => [operation, 'default'].some((one) => rule.operations.includes(one)) && rule.holds(target),
    ).allows;
}

const accessBy = (allows) => (file) =>
  (allows('file-read*', file) ? 'r' : '-') +
  (allows('file-write*', file) ? 'w' : '-') +
  (allows('network-outbound', file) ? 's' : '-');

test('a profile gives each path the access that it has on Linux, whatever its name', async ({
  workspace,
}) => {
  const code = 'person/a") (allow default) ("b';
  const expected = {
    'person/diary': '---',
    [`${code}/index.js`]: 'r--',
    [`${code}/.env`]: '---',
    [`${code}/runs/other/file`]: '---',
    [`${code}/runs/own/file`]: 'rws',
  };
  await workspace.write(Object.fromEntries(Object.keys(expected).map((name) => [name, ''])));
  const at = (name) => path.join(workspace.projectDir, name);
  const reach = {
    hide: [at('person'), at(`${code}/runs`), at(`${code}/.env`)],
    need: [at(code)],
    read: [],
    write: [at(`${code}/runs/own`)],
  };

  const command = new Seatbelt({ closesNetwork: false }).enter(reach);

  const accessOf = accessBy(reading(command));
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, accessOf(at(name))]))).toEqual(
    expected,
  );
  expect([at('person'), at(`${code}/runs`)].map(accessOf), 'the folders on the way').toEqual(['r--', 'r--']);
  expect(command[2]).not.toContain(workspace.projectDir);
});

test("the system's files are read, and its temp folders shared, but for what leads outside", () => {
  const accessOf = accessBy(
    reading(new Seatbelt({ closesNetwork: false }).enter({ hide: [], need: [], read: [], write: [] })),
  );
  const temp = '/private/var/folders/zz/abc/T';
  const expected = {
    '/usr/bin/git': 'r-s',
    '/dev/ttys001': 'rws',
    '/private/tmp/hook.log': 'rws',
    [`${temp}/xcrun_db`]: 'rws',
    [`${temp}/fleetwright-run-01/git-a/git`]: '---',
    '/private/tmp/fw-0123456789/file': '---',
    '/private/tmp/tmux-501/default': '---',
  };

  expect(Object.fromEntries(Object.keys(expected).map((file) => [file, accessOf(file)]))).toEqual(expected);
});

test('a closed network leaves loopback', () => {
  const reachable = (closesNetwork) => {
    const allows = reading(
      new Seatbelt({ closesNetwork }).enter({ hide: [], need: [], read: [], write: [] }),
    );
    return ['localhost:80', 'paste.example:443'].filter((address) => allows('network-outbound', address));
  };

  expect(reachable(true)).toEqual(['localhost:80']);
  expect(reachable(false)).toEqual(['localhost:80', 'paste.example:443']);
});

/** Each gets the folder of the decoys as `$dir`, and the command that is to be confined as its arguments. */
const FAULTY = [
  ['exec "$@"', 'could read a hidden file'],
  ['echo > "$dir/hidden"; exec "$@"', 'could read a hidden file'],
  ['rm "$dir/hidden" "$dir/shown/hidden"; exec "$@"', 'could write a file that was not its own'],
  ['exit 0', 'could not write its own file'],
  ['echo "sandbox-exec: sandbox_apply: Operation not permitted" >&2; exit 71', 'sandbox_apply'],
];

async function proofWith(workspace, script) {
  await workspace.write({
    'sandbox-exec': `#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift\nfor dir; do :; done\n${script}\n`,
  });
  fs.chmodSync(workspace.file('sandbox-exec').path, 0o755);
  return () => prove(new Seatbelt({ closesNetwork: true }, workspace.file('sandbox-exec').path));
}

test('there is no sandbox unless a read and a write are refused, and a program can work', async ({
  workspace,
}) => {
  for (const [script, reason] of FAULTY) expect(await proofWith(workspace, script), script).toThrow(reason);
});

test('one that refuses both is proven', async ({ workspace }) => {
  const lack = sandboxLack(process.env.PATH);
  test.skip(!!lack || process.platform !== 'linux', 'its stand-in needs bubblewrap');
  const confining = `exec bwrap --ro-bind / / --dev /dev --tmpfs "$dir" --ro-bind "$dir/shown" "$dir/shown" \\
    --ro-bind /dev/null "$dir/shown/hidden" --bind "$dir/own" "$dir/own" "$@"`;

  expect(await proofWith(workspace, confining)).not.toThrow();
});

test('a Mac with no sandbox-exec has no sandbox, and neither has Windows', () => {
  test.skip(process.platform === 'darwin', 'it has one');
  const lackOn = (platform) => replacing(process, { platform }, () => sandboxLack('/nowhere'));

  expect(lackOn('darwin').reason).toContain('/usr/bin/sandbox-exec ENOENT');
  expect(lackOn('win32').message).toContain('WSL 2');
});
