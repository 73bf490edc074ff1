// What replay takes for the same run, and what for another.
import fs from 'node:fs';
import { expect } from 'fleetwright';
import { fingerprint, treeOf } from '../helpers/plugin/fingerprint.js';
import { compare } from '../helpers/model/recordings/compare.js';
import { CurrentRules } from '../helpers/model/recordings/rules.js';
import { CLAUDE_MANIFEST, formatOf } from '../helpers/plugin/formats.js';
import { ASK, node, STAY } from './support/programs.js';
import { chunk, events, post, said, test } from './support/recordings.js';

const rules = new CurrentRules([/ticket \w+/]);
const compared = (before, now) => compare([{ toolResult: before }], [{ toolResult: now }], rules);
const agrees = ([before, now]) => compared(before, now).agreed === 1;

test('a change is no noise', () => {
  const changes = [
    ['Marked 3 tests', 'Marked 97 tests'],
    ['Declined 0', 'Declined 12'],
    ['balance 10000000', 'balance 99999999'],
    ['balance 1000000000', 'balance 1999999999'],
    ['pi=3.14159265', 'pi=3.99999999'],
    ['#ff0000', '#00ff00'],
    ['a.ts:10:15', 'a.ts:11:42'],
    ['  10:15  error', '  11:42  error'],
    ['session id expired', 'session id missing'],
    ['decade', 'facade'],
    ['done', 'done twice'],
  ];

  expect(changes.filter(agrees)).toEqual([]);
});

test('noise is no change', () => {
  const noise = [
    ['Sat Dec 26 11:00:13 UTC 2026', 'Mon Jan  4 09:10:59 CET 2027'],
    ['Sat Dec 26 11:00:13 2026 +0000', 'Mon Jan 4 09:10:59 2027 -0800'],
    ['2026-01-05T10:00:00.123Z, 12 ms, real 0m0.003s', '2027-11-30T23:59:59.9Z, 1.5s, real 1m2.000s'],
    ['at 1767225600', `at ${Math.floor(Date.now() / 1000)}`],
    [
      'background with ID: b7x0k2m1q, task_id: b7x0k2m1q',
      'background with ID: blooemvur, task_id: blooemvur',
    ],
    ['Exit Code: 0', 'Exit Code: 0\n\nAI attribution note skipped: could not analyze the commit diff.'],
    ['Chunk ID: abcdef', 'Chunk ID: 481720'],
    ['4817203 Two', '3fa9c2d Two'],
    ['[main (root-commit) 4817203] Two', '[main (root-commit) 9000001] Two'],
    [
      'background with ID: bucbshsaa. In tasks/bucbshsaa.output',
      'background with ID: b7x0k2m1q. In tasks/b7x0k2m1q.output',
    ],
  ];

  expect(noise.filter((pair) => !agrees(pair))).toEqual([]);
});

const LISTING = (user, rights, folder) =>
  `total ${folder / 512}\ndrwx${rights} 2 ${user} ${user} ${folder} Jan  5 10:15 src\n-rw-${rights} 1 ${user} ${user}  23 Jan  5 10:15 a.txt`;
const agreesAfter = ([name, input, before, now]) => {
  const steps = (toolResult) => [{ model: { calls: [{ id: '1', name, input }] } }, { toolResult }];
  return compare(steps(before), steps(now), rules).agreed === 2;
};

test('the order of a search, and who ran a command, are no change', () => {
  const same = [
    [
      'bash',
      { command: 'cd src && grep -rn todo .' },
      'Output: a:1:todo\nb:2:todo',
      'Output: b:2:todo\na:1:todo',
    ],
    ['bash', { command: 'echo all\nfind .' }, './a\n./b', './b\n./a'],
    ['Glob', { pattern: '*' }, 'a\nb', 'b\na'],
    ['bash', { command: 'ls -l' }, LISTING('root', 'r--r--', 4096), LISTING('runner', 'rw-r--', 512)],
    ['bash', { command: 'ls -l' }, '-rw-r--r-- 1 a a 3 Dec 31 22:17 a', '-rw-r--r-- 1 a a 3 Jan  1 09:00 a'],
    ['bash', { command: 'whoami; id' }, 'root\nuid=0(root) gid=0(root)', 'ann\nuid=501(ann) gid=20(staff)'],
    ['bash', { command: 'wc a b' }, '       2       3      14 a\n       2 total', ' 2  3 14 a\n2 total'],
    ['bash', { command: 'cat a | wc -l' }, 'Output:       12', 'Output: 12'],
    ['Bash', {}, 'See <temp>/claude-0/tasks', 'See <temp>/claude-1001/tasks'],
  ];
  const changed = [
    ['bash', { command: 'cat steps' }, 'a\nb', 'b\na'],
    ['bash', { command: 'grep x list | sort -n' }, '1\n2', '2\n1'],
    ['bash', { command: 'grep -r todo' }, 'a:1\nb:2', 'a:2\nb:1'],
    ['Glob', { pattern: '*' }, 'a\nb', 'a'],
    [
      'bash',
      { command: 'ls -l' },
      LISTING('root', 'r--r--', 4096),
      LISTING('ann', 'r--r--', 4096).replace('23', '24'),
    ],
    ['bash', { command: 'ls -l' }, '-rwxr-xr-x 1 a a 5 Jan 5 run.sh', '-rw-r--r-- 1 a a 5 Jan 5 run.sh'],
    ['bash', { command: 'wc -l a' }, '       2 a', '3 a'],
    ['bash', { command: 'cat a' }, '  2 a', '2 a'],
    ['bash', { command: 'cat id' }, 'open', 'closed'],
  ];

  expect(same.filter((one) => !agreesAfter(one))).toEqual([]);
  expect(changed.filter(agreesAfter)).toEqual([]);
});

const CARRIED = [
  ['session ID 63528', 'session ID 7', { session_id: 63528 }, { session_id: 7 }],
  [
    'shellId: 1, shellId: 2',
    'shellId: 2, shellId: 1',
    { shellId: '1', n: 1, run: 'sleep 1' },
    { shellId: '2', n: 1, run: 'sleep 1' },
  ],
  [
    `commit ${'3fa9c'.repeat(8)}`,
    `commit ${'01234'.repeat(8)}`,
    { run: 'git show 3fa9c3f' },
    { run: 'git show 0123401' },
  ],
  ['pid 4817', 'pid 52', { run: 'kill 4817; echo 48170' }, { run: 'kill 52; echo 48170' }],
  ['ticket zx81q', 'ticket k9k9k', { ticket: 'zx81q' }, { ticket: 'k9k9k' }],
];

for (const [before, now, input, wanted] of CARRIED) {
  test(`the id in "${before}" carries into a later call`, () => {
    const calls = [{ input }, { arguments: JSON.stringify(input) }];

    const played = rules.fill(
      { calls },
      { machine: [], own: { '/w': '<workspace>' } },
      compared(before, now).ids,
    );

    expect(played.calls).toEqual([{ input: wanted }, { arguments: JSON.stringify(wanted) }]);
  });
}

test('calls that share a prompt keep their answers in any order', async ({ record, replay }) => {
  const user = { role: 'user', content: 'x' };
  const after = (content) => ({ messages: [user, { role: 'assistant', content }, user] });
  const requests = [
    {},
    { model: 'small' },
    { temperature: 1 },
    { messages: [{ role: 'system', content: 'Name it' }, user] },
    after('0'),
    after('1'),
  ];
  const ask = (order) => async (scenario) => {
    for (const [index, more] of order)
      expect(await (await post(scenario, 'openai-chat', 'x', more)).text()).toBe(said(`${index}`));
  };
  await record(
    'openai-chat',
    requests.map((_, index) => said(`${index}`)),
    ask([...requests.entries()]),
  );

  expect(await replay(ask([...requests.entries()].reverse()))).toBe('');
});

const run =
  (code) =>
  ({ workspace }) =>
    workspace.run(...node(`${ASK} ${code}`));

test('an unplayed or damaged recording fails beside a program that still runs', async ({
  record,
  replay,
  workspace,
}) => {
  const idle = (scenario) => scenario.workspace.launch(...node(STAY));
  await record('openai-chat', [said('ok')], run(`ask('x')`));

  expect(await replay(idle)).toContain('this was never sent');
  await workspace.write({ 'recording.json': '{\n  >>>>>>> main' });
  expect(await replay(idle)).toContain('recording.json:2:3 is damaged');
});

test('a run that crashes or never calls leaves the recording alone', async ({ record, workspace }) => {
  await record('openai-chat', [said('good'), said('good')], run(`ask('x').then(() => ask('y'))`));
  const calling = events(chunk({ tool_calls: [{ id: 'a', function: { name: 'f' } }] }, 'tool_calls'));
  const stored = workspace.file('recording.json').text();

  const crashed = await record(
    'openai-chat',
    [said('bad')],
    run(`ask('x').then(() => process.kill(process.pid, 'SIGKILL'))`),
  );
  await record(
    'openai-chat',
    [calling],
    run(`ask('x').then((got) => got.text()).then(() => process.exit(1))`),
  );
  await record('openai-chat', [], run(''));

  expect(workspace.file('recording.json').text()).toBe(stored);
  expect(crashed.timeline.doubts.at(-1).message).toContain('was left as it was');
});

test('a recording is stale when its skill has changed or is gone', async ({ record, replay, workspace }) => {
  const using = (text) => async (scenario) => {
    await workspace.write({ 'release/SKILL.md': text });
    await scenario.agent().install(workspace.file('release').path);
    await (await post(scenario, 'openai-chat', 'x')).text();
  };
  await record('openai-chat', [said('ok')], using('Tag it.\n'), 'pi');

  expect(await replay(using('Tag it.\r\n'), 'pi')).toBe('');
  expect(await replay(using('Push it.\n'), 'pi')).toContain('is stale: the skill release has changed');
  expect(await replay((scenario) => post(scenario, 'openai-chat', 'x'), 'pi')).toContain(
    'which the test no longer installs',
  );
});

/** Installs a skill that has a link and an ignored file, and asks. */
const withSkill = (workspace, files) => async (scenario) => {
  await workspace.write({ 'release/SKILL.md': 'Tag it.', 'release/.gitignore': 'cache', ...files });
  if (!workspace.file('release/link.md').exists())
    fs.symlinkSync('SKILL.md', workspace.file('release/link.md').path);
  await scenario.agent().install(workspace.file('release').path);
  await (await post(scenario, 'openai-chat', 'x')).text();
};

test('an ignored file makes no recording stale', async ({ record, replay, workspace }) => {
  await record('openai-chat', [said('ok')], withSkill(workspace, { 'release/cache/a': '1' }), 'pi');

  expect(await replay(withSkill(workspace, { 'release/cache/a': '2' }), 'pi')).toBe('');
  expect(await replay(withSkill(workspace, { 'release/more.md': '' }), 'pi')).toContain('is stale');
});

test('a fingerprint that covers ignored files still plays, and still goes stale', async ({
  replay,
  workspace,
}) => {
  const sample = fs.readFileSync(new URL('samples/recording-2-installed.txt', import.meta.url), 'utf8');
  await workspace.write({ 'recording.json': sample });

  expect(await replay(withSkill(workspace, { 'release/cache/a': '1' }), 'pi')).toBe('');
  expect(await replay(withSkill(workspace, { 'release/SKILL.md': 'Push it.' }), 'pi')).toContain('is stale');
});

test("a plugin at the project's root changes only with its own files", async ({ workspace }) => {
  const format = formatOf(CLAUDE_MANIFEST);
  const shape = { format, layout: format.layout({}), holdsTheProject: true };
  const now = () => fingerprint(treeOf(workspace.projectDir), shape, String);
  await workspace.write({
    'hooks/hooks.json': '"${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh"',
    'scripts/guard.sh': 'a',
  });
  const changes = async (file) => {
    const before = now();
    await workspace.write({ [file]: 'new' });
    return now() !== before;
  };

  for (const file of [
    'a.spec.ts',
    'scripts/a.spec.ts-recordings/a.json',
    'out/r.json',
    'README.md',
    'package.json',
  ])
    expect(await changes(file), file).toBe(false);
  for (const file of [
    'scripts/guard.sh',
    'scripts/lib.sh',
    'skills/a/SKILL.md',
    '.claude-plugin/plugin.json',
  ])
    expect(await changes(file), file).toBe(true);
});
