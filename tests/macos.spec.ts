// The code for macOS, as far as it runs elsewhere: on rows in the form of its `ps`, and on the real `lsof`.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'fleetwright';
import which from 'which';
import { linesOf, processTable } from '../helpers/process/process-table.js';
import { psTable } from '../helpers/process/ps-table.js';
import { findOwned } from '../helpers/process/sweep.js';
import { ProcessTree } from '../helpers/process/tree.js';
import { isolatedEnvironment } from '../helpers/workspace/environment.js';
import { node, STAY } from './support/programs.js';
import { replacing } from './support/replacing.js';

test.skip(process.platform === 'win32', 'it needs user ids');

const lsof = which.sync('lsof', { nothrow: true });

function row({
  pid,
  parent = 1,
  user = process.getuid(),
  state = 'S',
  time = 'Sat Dec  5 09:04:07 2026',
  command,
}) {
  const ids = [pid, parent, pid, user].map((id) => String(id).padStart(5)).join(' ');
  return `${ids} ${state.padEnd(4)} ${time}     ${command}`;
}

for (const [locale, localTime] of Object.entries({
  ja_JP: '土 12/ 5 18:04:07 2026',
  zh_CN: '六 12/ 5 17:04:07 2026',
  ru_RU: 'суббота,  5 декабря 2026 г. 12:04:07',
  en_US: 'Sat Dec  5 01:04:07 2026',
})) {
  test(`a start time is the same number under ${locale} and its zone`, () => {
    const table = psTable((_command, _args, env) => {
      const time = env?.LC_ALL === 'C' && env.TZ === 'UTC0' ? undefined : localTime;
      return [row({ pid: 812, time, command: 'node cli.js' }), ''];
    });

    expect(table.startOf(812)).toBe(String(Date.UTC(2026, 11, 5, 9, 4, 7) / 1000));
  });
}

test('ps gives the time and the memory of a process', () => {
  const table = psTable(() => ['  812  2048  61:02.50', '']);

  expect(table.usageOf([812]).get(812)).toMatchObject({ cpuMs: 3_662_500, bytes: 2 ** 21 });
});

test('the rows of ps give live processes and their markers', () => {
  const table = psTable(() => [
    row({ pid: 1, parent: 0, user: 0, state: 'Ss', command: '/sbin/launchd' }),
    row({ pid: 310, user: -2, state: 'Ss', command: '/usr/libexec/dhcp6d' }),
    row({
      pid: 812,
      parent: 800,
      state: 'Ss+',
      command: 'node a.js PATH=/bin FLEETWRIGHT_OWNER=7-ab.1. TZ=UTC',
    }),
    row({ pid: 813, parent: 812, state: 'Z+', command: '<defunct>' }),
  ]);

  expect(table.list().map(({ pid, parent, marker }) => [pid, parent, marker()])).toEqual([
    [1, 0, undefined],
    [310, 1, undefined],
    [812, 800, '7-ab.1.'],
  ]);
});

test("an orphan with a hidden environment is ours by its folder, and a person's programs are not", async ({
  workspace,
}) => {
  test.skip(!lsof, 'it needs lsof');
  await workspace.write({ 'run 日本/project/a': '', 'elsewhere/a': '' });
  const inside = workspace.file('run 日本/project').path;
  const programs = [
    { cwd: inside, command: 'sleep 100' },
    { cwd: workspace.file('elsewhere').path, command: 'sleep 100' },
    { cwd: inside, command: '-zsh', parent: 700 },
    { cwd: inside, command: '/opt/homebrew/bin/emacs HOME=/Users/me PATH=/bin' },
    { cwd: inside, command: '/System/Library/Frameworks/CoreServices.framework/Support/mdworker_shared' },
    { cwd: inside, command: 'sleep 100', user: process.getuid() + 1 },
  ].map(({ cwd, ...rest }) => ({ ...rest, child: spawn(...node(STAY), { cwd }) }));
  const rows = programs.map(({ child, ...rest }) => row({ pid: child.pid, ...rest }));
  const asked = [];
  const table = psTable((command, args, env) => {
    if (command === '/bin/ps') return rows;
    asked.push(args.at(-1));
    return linesOf(lsof, args, env);
  });
  const tree = new ProcessTree({});
  const owned = () => replacing(processTable, table, () => findOwned(tree.marker, []).map(({ pid }) => pid));
  const [orphan, stranger] = programs.map(({ child }) => child.pid);
  try {
    replacing(processTable, table, () => tree.markFolder(workspace.file('run 日本').path));

    expect([owned(), owned()]).toEqual([[orphan], [orphan]]);
    expect(asked).toEqual([`${orphan},${stranger}`, `${orphan}`]);

    await tree.end();

    expect(owned()).toEqual([]);
    expect(fs.readdirSync(workspace.file('run 日本').path)).toEqual(['project']);
  } finally {
    for (const { child } of programs) child.kill();
  }
});

test('programs sort, and write dates and numbers, as on Linux', ({ workspace }) => {
  const localeOn = (platform) => {
    const env = isolatedEnvironment({ ...workspace, tempDir: '' }, {}, platform);
    return ['LC_COLLATE', 'LC_TIME', 'LC_NUMERIC', 'LC_CTYPE'].map((name) => env[name] ?? env.LANG);
  };

  expect(localeOn('darwin')).toEqual(['C', 'C', 'C', 'en_US.UTF-8']);
  expect(localeOn('linux')).toEqual(Array(4).fill('C.UTF-8'));
});
