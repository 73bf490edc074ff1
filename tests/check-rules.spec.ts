// The rules of `check`, on a stored observation of the example plugin on Claude Code, and on changes to it.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@playwright/test';
import { CODES } from '../helpers/check/finding.js';
import { judge } from '../helpers/check/judge.js';
import { repo } from './support/inline-project.js';
import { codesOf } from './support/plugins.js';

const STORED = fs.readFileSync(path.join(repo, 'tests/samples/observation.json'), 'utf8');
const [INSTALL, SKILL, COMMAND, HOOK, SERVER] = [
  'install guard',
  'skill release',
  'command changelog',
  'hook beforeTool guard.mjs',
  'mcp versions',
];

/** The verdict after `change`, which gets the observation and its most used pieces. */
function after(change) {
  const seen = JSON.parse(STORED);
  const part = (id) => seen.parts.find((one) => one.id === id);
  const echo = seen.probes.find(({ role }) => role === 'harmless');
  const silence = () => seen.probes.forEach((probe) => (probe.hookRuns = []));
  const serverSays = (message, start) => {
    Object.assign(part(SERVER), { isUp: false, ...(start && { start, files: [] }) });
    seen.diagnostics.push({ severity: 'error', message, part: { kind: 'mcp' }, parts: [SERVER] });
  };
  const commandSays = (said) =>
    Object.assign(
      seen.probes.find(({ about }) => about === COMMAND),
      { hadEffect: false, said },
    );
  change({ seen, part, echo, run: echo.hookRuns[0], hook: part(HOOK), silence, serverSays, commandSays });
  return codesOf(judge(seen));
}

test('the stored observation is sound', () => {
  expect(after(() => {})).toEqual({
    rows: {
      ...Object.fromEntries(
        [INSTALL, SKILL, COMMAND, HOOK, SERVER, 'subagent reviewer'].map((row) => [row, 'ok']),
      ),
      'hook BeforeTool guard.mjs': 'not-for-this-cli',
    },
    warnings: [],
  });
});

const hang = ({ echo, run }) => (
  Object.assign(run, { isRunning: true, exitCode: null }),
  Object.assign(echo, { ending: 'hung', hadEffect: false })
);
const exit =
  (exitCode, stderr) =>
  ({ run }) =>
    Object.assign(run, { exitCode, stderr });

const ROWS = [
  ['a hook hangs', hang, HOOK, 'hook-hung'],
  [
    'a hook runs only because case is ignored',
    ({ hook }) => (hook.files[0].fault = 'case'),
    HOOK,
    'missing-file',
  ],
  [
    'a hook times out',
    ({ run }) => Object.assign(run, { exitCode: null, timedOut: true, durationMs: 30_000 }),
    HOOK,
    'hook-hung',
  ],
  [
    'an async hook is cut short',
    ({ run, hook }) => ((run.exitCode = null), (hook.hook.isAsync = true)),
    HOOK,
    'not-checked',
  ],
  [
    'a hook cannot be parsed',
    exit(2, 'guard.mjs: line 3: syntax error: unexpected end of file'),
    HOOK,
    'hook-crashed',
  ],
  [
    'a hook dies of a signal',
    ({ run }) => Object.assign(run, { exitCode: null, signal: 'SIGSEGV' }),
    HOOK,
    'hook-crashed',
  ],
  ['a hook misses a program that nobody knows', exit(127, 'sh: 1: jqq: not found'), HOOK, 'hook-crashed'],
  [
    'a hook misses a known program',
    (given) => (exit(127, 'sh: 1: jq: not found')(given), given.seen.absentPrograms.push('jq')),
    HOOK,
    'machine-lacks',
  ],
  ['a hook misses a key', exit(1, 'TIDE_API_KEY is not set'), HOOK, 'needs-setting'],
  [
    'a hook misses a variable that no CLI sets',
    exit(1, 'CLAUDE_TOOL_INPUT is not set'),
    HOOK,
    'hook-crashed',
  ],
  [
    'a script has Windows line ends',
    (given) => (exit(127, 'not found')(given), (given.hook.files[0].fault = 'crlf')),
    HOOK,
    'windows-line-ends',
  ],
  [
    'a hook gets by without a file that it names',
    ({ hook }) => (hook.files[0].fault = 'missing'),
    HOOK,
    'ok',
  ],
  ['a provoked hook is silent', ({ silence }) => silence(), HOOK, 'hook-never-ran'],
  [
    'a silent hook cannot be watched',
    ({ silence, seen }) => (silence(), (seen.whyUnwatched = 'this is Windows')),
    HOOK,
    'not-checked',
  ],
  ['a silent hook has args', ({ silence, hook }) => (silence(), (hook.hook.args = [])), HOOK, 'not-checked'],
  [
    'a silent hook is async',
    ({ silence, hook }) => (silence(), (hook.hook.isAsync = true)),
    HOOK,
    'not-checked',
  ],
  [
    'the CLI does not list a hook',
    ({ silence, hook }) => (silence(), (hook.isListed = false)),
    HOOK,
    'part-dropped',
  ],
  ['the CLI hangs with no hook running', ({ echo }) => (echo.ending = 'hung'), INSTALL, 'run-hung'],
  ['the CLI dies', ({ echo }) => (echo.ending = 'died'), INSTALL, 'run-died'],
  [
    'the CLI refuses the plugin',
    ({ seen }) => (seen.refusal = 'agents: Invalid input'),
    INSTALL,
    'install-refused',
  ],
  [
    'a dependency is elsewhere',
    ({ seen }) => ((seen.refusal = 'base is missing'), (seen.plugin.dependencies = { base: false })),
    INSTALL,
    'machine-lacks',
  ],
  [
    'the CLI is broken by itself',
    ({ seen }) => (seen.brokenCli = 'Segmentation fault'),
    INSTALL,
    'cli-broken',
  ],
  ['a plugin has no part', ({ seen }) => (seen.parts = []), INSTALL, 'plugin-empty'],
  [
    'a plugin only bundles others',
    ({ seen }) => ((seen.parts = []), (seen.plugin.dependencies = { base: true })),
    INSTALL,
    'ok',
  ],
  [
    "a skill's body does not arrive",
    ({ seen }) => (seen.probes.find(({ about }) => about === SKILL).hadEffect = false),
    SKILL,
    'text-missing',
  ],
  [
    'a skill was never tried',
    ({ seen }) => (seen.probes = seen.probes.filter(({ about }) => about !== SKILL)),
    SKILL,
    'not-checked',
  ],
  [
    "a command's script is missing",
    ({ commandSays }) => commandSays('Shell command failed: bash: run.sh: No such file or directory'),
    COMMAND,
    'text-missing',
  ],
  [
    'a command needs earlier work',
    ({ commandSays }) => commandSays('Shell command failed: No jobs yet.'),
    COMMAND,
    'not-checked',
  ],
  [
    'a remote server answers 404',
    ({ serverSays }) => serverSays('HTTP 404', ['http://127.0.0.1/x']),
    SERVER,
    'server-failed',
  ],
  [
    'a remote server wants a login',
    ({ serverSays }) => serverSays('HTTP 401', ['https://example.com']),
    SERVER,
    'needs-setting',
  ],
  [
    'a server cannot be downloaded',
    ({ serverSays }) => serverSays('npm error code EAI_AGAIN', ['npx', 'tides']),
    SERVER,
    'machine-lacks',
  ],
  [
    'a server misses a package that no user gets',
    ({ serverSays }) => serverSays("Cannot find package 'moon'"),
    SERVER,
    'server-failed',
  ],
  [
    'only its author misses it',
    ({ serverSays, seen }) => (
      serverSays("Cannot find package 'moon'"),
      seen.plugin.absentPackages.push('moon')
    ),
    SERVER,
    'machine-lacks',
  ],
];

for (const [what, change, row, code] of ROWS)
  test(`when ${what}, the row is ${code}`, () => expect(after(change).rows[row]).toBe(code));

test('a run that has hung is held against nothing but the hook', () => {
  const { rows } = after(
    (given) => (hang(given), given.seen.probes.splice(given.seen.probes.indexOf(given.echo) + 1)),
  );

  expect(Object.keys(rows).filter((row) => CODES[rows[row]] === 'error')).toEqual([HOOK]);
});

test('with no session, nothing passes', () => {
  const { rows } = after(({ seen }) => (seen.probes = []));

  expect(new Set(Object.values(rows))).toEqual(new Set(['not-checked']));
});

test('a hook is slow only if each of its runs is', () => {
  const slow = (given) => (given.run.durationMs = 4000);

  expect(after(slow).warnings).toEqual(['slow-hook hooks/claude.json']);
  expect(
    after((given) => (slow(given), given.echo.hookRuns.push({ ...given.run, durationMs: 200 }))).warnings,
  ).toEqual([]);
});

test('a folder needs quotes, but not in an assignment', () => {
  const warningsFor = (command) => after(({ hook }) => (hook.hook.command = command)).warnings.length;

  const commands = [
    'node $CLAUDE_PLUGIN_ROOT/a.js',
    'cd ${CLAUDE_PROJECT_DIR}',
    '"$CLAUDE_PLUGIN_ROOT"/a',
    'A=${CLAUDE_PLUGIN_ROOT} a',
  ];
  expect(commands.map(warningsFor)).toEqual([1, 1, 0, 0]);
});

test('the manual explains each code, and no other', () => {
  const page = fs.readFileSync(path.join(repo, 'docs/findings.md'), 'utf8');

  expect([...page.matchAll(/^### `(.*)`$/gm)].map(([, code]) => code).sort()).toEqual(
    Object.keys(CODES).sort(),
  );
});
