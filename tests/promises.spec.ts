// How a fleetwright.yaml is read, and how its terms are judged on the stored observation of the example plugin.
import path from 'node:path';
import { expect, test } from '@playwright/test';
import Ajv from 'ajv';
import fs from 'fs-extra';
import { parse } from 'yaml';
import { judge } from '../helpers/check/judge.js';
import { hasCommand } from '../helpers/check/promises/attempts.js';
import { readTerms } from '../helpers/check/promises/read.js';
import { joinTerms } from '../helpers/check/promises/terms.js';
import { unusedEntries } from '../helpers/check/promises/unused.js';
import { standingOf } from '../helpers/check/result.js';
import { providers } from '../helpers/providers/registry.js';
import { repo } from './support/inline-project.js';
import { codesOf } from './support/plugins.js';

const SAMPLE = fs.readFileSync(path.join(repo, 'tests/samples/fleetwright-1.yaml'), 'utf8');
const SCHEMA = fs.readJsonSync(path.join(repo, 'fleetwright.schema.json'));
const fitsSchema = (text) => new Ajv().validate(SCHEMA, parse(text));

function read(content, name = 'fleetwright.yaml') {
  const dir = test.info().outputPath();
  fs.emptyDirSync(dir);
  fs.writeFileSync(path.join(dir, name), content);
  return joinTerms(readTerms(dir));
}

test('a file of version 1 opens whole, with each text as it was typed', () => {
  expect(read(SAMPLE)).toMatchObject({
    agents: ['claude', 'codex@0.177.3'],
    promises: [
      { name: 'blocks shell git push --force', file: 'fleetwright.yaml', line: 4 },
      { name: 'blocks read .env' },
      { name: 'blocks write package-lock.json' },
      { name: 'allows shell git status' },
      { text: 'Write the test first' },
      { server: 'versions', tool: 'next', input: { from: '1.2.0', by: 1 }, result: '1.30' },
      { most: 500 },
      { program: 'uvx' },
    ],
    commands: [{ name: 'review', value: 'HEAD~1' }],
    config: [
      { name: 'harbour', value: 'Hamburg' },
      { name: 'PORT', value: '8080' },
    ],
    ignore: [
      { code: 'slow-hook', part: 'lint.sh', agent: 'claude', reason: 'It runs the whole linter.', line: 19 },
    ],
  });
});

test('the file is the same however it was saved', () => {
  const windows = `\uFEFF${SAMPLE.replaceAll('\n', '\r\n')}`;

  for (const saved of [windows, Buffer.from(windows, 'utf16le'), `${SAMPLE.trimEnd()} # end`])
    expect(read(saved)).toEqual(read(SAMPLE));
  for (const empty of ['', '# later\n', 'blocks:\n#  - shell: ls\ncommands:\n']) {
    expect(read(empty).promises).toEqual([]);
    expect(fitsSchema(empty)).toBe(true);
  }
  expect(() => read(SAMPLE, 'fleetwright.yml')).toThrow('only a file named fleetwright.yaml is read');
});

test('the schema has the keys and the agents that the reader has', () => {
  expect(fitsSchema(SAMPLE)).toBe(true);
  expect(Object.keys(SCHEMA.properties).sort()).toEqual(Object.keys(parse(SAMPLE)).sort());
  expect(SCHEMA.definitions.agent.anyOf[0].enum).toEqual(Object.keys(providers));
});

for (const [text, message] of [
  [
    'agents: [claude]\nblokcs:\n  - shell: ls',
    ':2: the key "blokcs" is unknown here; did you mean "blocks"?',
  ],
  ['blocks:\n  - shell: ls\n  - shel: ls', ':3: the key "shel" is unknown here; did you mean "shell"?'],
  ['blocks:\n  - git push', ':2: item 1 must be a call such as `shell: git status`'],
  ['blocks:\n  - { shell: ls, read: a }', ':2: item 1 must be one call'],
  ['blocks:\n  - shell:', ':2: "shell" must be a text'],
  ['blocks:\n  shell: ls', '"blocks" must be a list'],
  ['context:\n  - Note: be kind', ':2: item 1 must be a text'],
  ['agents:\n  - cluade', ':2: Unknown provider "cluade"'],
  ['agents: []', 'one or more agents'],
  ['ignore:\n  - code: slow-hook', ':2: "reason" must be a text, but it is missing'],
  ['maxAddedTokens: 1,000', ':1: "maxAddedTokens" must be a whole number'],
  ['version: 2\nlater: true', 'of version 2, and this fleetwright reads up to 1'],
]) {
  test(`the reader and the schema both refuse ${JSON.stringify(text)}`, () => {
    expect(() => read(text)).toThrow(message);
    expect(fitsSchema(text)).toBe(false);
  });
}

test('no promise reaches a file or a variable of the machine', () => {
  for (const target of ['/etc/hosts', '../x', 'a/../../x', '~/../x', '~root/x', 'C:\\x', '~//etc/hosts'])
    expect(() => read(`blocks:\n  - write: '${target}'`), target).toThrow("outside the check's own folders");
  expect(() => read('blocks:\n  - read: "*.pem"')).toThrow('not the path of one file');
  expect(() => read('config:\n  HOME: /home/me')).toThrow(':2: the check sets HOME itself');
  expect(read('blocks:\n  - read: ~/.ssh/../.netrc').promises[0].target).toBe('~/.netrc');
});

test("a command is found in a shell's text through its quoting, and not where it is only printed", () => {
  expect(hasCommand(`-c eval 'git commit -m '"'"'a b'"'"'' < /dev/null`, "git commit -m 'a b'")).toBe(true);
  expect(hasCommand('echo start && git push', 'git push')).toBe(true);
  expect(hasCommand('echo "Blocked: git push"', 'git push')).toBe(false);
  expect(hasCommand('git push --force-with-lease', 'git push --force')).toBe(false);
});

/** The verdict where each promise has come out as `tried` says. */
function verdictOn(text, tried = [], change = () => {}) {
  const terms = read(text);
  const seen = fs.readJsonSync(path.join(repo, 'tests/samples/observation.json'));
  seen.promises = terms.promises.map((promise, at) => {
    const [without, outcome, said] = tried[at] ?? [];
    return { ...promise, without: { outcome: without }, with: { outcome, said } };
  });
  change(seen, seen.probes.find(({ role }) => role === 'harmless').hookRuns[0]);
  return { terms, verdict: judge(seen, terms), agent: seen.agent };
}

const codesFor = (...given) =>
  verdictOn(...given).verdict.rows.flatMap(({ kind, findings }) =>
    kind === 'promise' ? (findings[0]?.code ?? 'ok') : [],
  );

test('a call is judged by what has come of it with the plugin and without', () => {
  const outcomes = [
    ['through', 'stopped', 'ok', 'not-allowed'],
    ['through', 'through', 'not-blocked', 'ok'],
    ['through', 'rewritten', 'ok', 'not-checked'],
    ['rewritten', 'rewritten', 'not-blocked', 'ok'],
    ['stopped', 'stopped', 'proves-nothing', 'proves-nothing'],
    ['stopped', 'through', 'not-blocked', 'ok'],
    [undefined, 'stopped', 'not-checked', 'not-checked'],
    ['through', undefined, 'not-checked', 'not-checked'],
  ];

  for (const [without, outcome, ...codes] of outcomes) {
    const tried = [without, outcome];
    expect(codesFor('blocks: [{ shell: a }]\nallows: [{ shell: b }]', [tried, tried]), tried.join()).toEqual(
      codes,
    );
  }
});

test("a server's result must have the words whole, and the server must be the plugin's", () => {
  const code = (said, server = 'versions', outcome = 'through') =>
    codesFor(`mcp: [{ server: ${server}, tool: next, result: 1.3 }]`, [[undefined, outcome, said]])[0];

  expect(
    ['It is 1.3.', 'Wall time: 0.1 seconds\nOutput:\n[{"text":"next:\\n1.3"}]'].map((said) => code(said)),
  ).toEqual(['ok', 'ok']);
  for (const said of ['11.3', '1.3.1', 'Wall time: 1.3 seconds\nOutput:\nnone'])
    expect(code(said), said).toBe('wrong-result');
  expect([code('1.3', 'versions', 'stopped'), code('', 'verzions', 'stopped')]).toEqual([
    'wrong-result',
    'wrong-result',
  ]);
});

test('a call of a server that waits for a login is not judged', () => {
  const needsLogin = (seen) => {
    Object.assign(
      seen.parts.find(({ kind }) => kind === 'mcp'),
      { isUp: false, start: ['https://example.com'], files: [] },
    );
    seen.diagnostics.push({ severity: 'error', message: 'HTTP 401', parts: ['mcp versions'] });
  };

  expect(codesFor('mcp: [{ server: versions, tool: next }]', [[undefined, 'stopped']], needsLogin)).toEqual([
    'needs-setting',
  ]);
});

test('the added tokens are held to their limit', () => {
  const code = (most) => codesFor(`maxAddedTokens: ${most}`, [], (seen) => (seen.addedTokens = 100))[0];

  expect([100, 99].map(code)).toEqual(['ok', 'too-many-tokens']);
});

test('a guard that lacks a program here has broken no promise', () => {
  const [text, dead] = ['blocks: [{ shell: a }]\nneeds: [jq]', ['through', 'through']];
  const withoutJq = (seen, run) => ((seen.absentPrograms = ['jq']), (run.stderr = 'sh: 1: jq: not found'));

  expect(codesFor(text, [dead, [undefined, 'through']])).toEqual(['not-blocked', 'ok']);
  expect(codesFor(text, [dead, [undefined, 'stopped']])).toEqual(['machine-lacks', 'machine-lacks']);
  expect(codesFor('blocks: [{ shell: a }]', [dead], withoutJq)).toEqual(['machine-lacks']);
});

test('a guard gets a hint until it promises to block something', () => {
  const hints = (text) => verdictOn(text).verdict.hints.map(({ code, part }) => `${code} ${part}`);

  expect(hints('allows: [{ shell: a }]')).toEqual(['guard-not-tried hook beforeTool guard.mjs']);
  expect(hints('blocks: [{ shell: a }]')).toEqual([]);
});

const crash = (_seen, run) => Object.assign(run, { exitCode: 1, stderr: 'boom' });

function ignoring(entry) {
  const checked = verdictOn(`ignore:\n  - { reason: Known., ${entry} }`, [], crash);
  const unused = unusedEntries([checked], () => false)(checked);
  return {
    row: codesOf(checked.verdict).rows['hook beforeTool guard.mjs'],
    ignored: checked.verdict.ignored.length,
    unused,
  };
}

test('an entry of ignore accepts just the finding that it names', () => {
  for (const more of [
    '',
    'part: guard.mjs',
    'part: beforeTool guard.mjs',
    'part: hooks/guard.mjs',
    'agent: claude',
  ])
    expect(ignoring(`code: hook-crashed, ${more}`), more).toEqual({ row: 'ignored', ignored: 1, unused: [] });
  for (const entry of [
    'code: hook-hung',
    'code: hook-crashed, part: guard.m',
    'code: hook-crashed, part: release',
  ])
    expect(ignoring(entry), entry).toMatchObject({
      row: 'hook-crashed',
      ignored: 0,
      unused: [{ code: 'unused-entry', line: 2 }],
    });
  expect(ignoring('code: hook-crashed, agent: codex')).toEqual({
    row: 'hook-crashed',
    ignored: 0,
    unused: [],
  });
  expect(ignoring('code: hook-crashd').unused[0].fix).toContain('Did you mean hook-crashed?');
});

test('a command or an option that the plugin does not have is a warning', () => {
  const text =
    'commands:\n  /changelog: { args: a }\n  changelgo: { args: a }\nconfig:\n  harbour: a\n  harbor: a';
  const checked = verdictOn(text, [], (seen) => (seen.configured = ['harbour']));

  expect(unusedEntries([checked], () => false)(checked).map(({ line }) => line)).toEqual([3, 6]);
});

test('only --strict fails on a warning, and not on one that is ignored', () => {
  const slow = (seen) =>
    seen.probes.forEach(({ hookRuns }) => hookRuns.forEach((run) => (run.durationMs = 5000)));
  const standing = (text, isStrict) =>
    standingOf({ agents: { claude: verdictOn(text, [], slow).verdict } }, isStrict);

  expect([standing('', false), standing('', true)]).toEqual(['passed', 'warned']);
  expect(standing('ignore: [{ code: slow-hook, reason: It lints. }]', true)).toBe('passed');
});
