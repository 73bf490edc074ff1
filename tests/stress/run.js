// `npm run test:stress [-- word]`, on Linux. E2E_OTHER_NODE names another Node binary to try.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

const CLI = 'node_modules/@playwright/test/cli.js';
const NOBODY = 65_534;
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'fw-stress-'));
fs.chmodSync(scratch, 0o755);

/** The environments of the live processes that carry a run's tag, apart from Playwright's own. */
function subjectsOf(tag) {
  return fs.readdirSync('/proc').flatMap((pid) => {
    try {
      const environment = fs.readFileSync(`/proc/${pid}/environ`, 'latin1');
      return environment.includes(tag) && environment.includes('FLEETWRIGHT_OWNER=') ? environment : [];
    } catch {
      return [];
    }
  });
}

async function until(what, condition) {
  for (const deadline = Date.now() + 120_000; !condition(); await delay(20))
    assert.ok(Date.now() < deadline, `timed out: ${what}`);
}

function startTerminals(...args) {
  const tag = randomUUID();
  const runsDir = path.join(scratch, tag);
  const env = { ...process.env, STRESS_RUN: tag, E2E_RUNS_DIR: runsDir };
  const child = spawn(
    process.execPath,
    [CLI, 'test', '-c', 'tests/stress', '--tsconfig=tsconfig.json', '--reporter=json', ...args],
    { env, detached: true },
  );
  const report = text(child.stdout).then(JSON.parse);
  return {
    child,
    report,
    runsDir,
    subjects: () => subjectsOf(tag),
    workspaces: () => fs.readdirSync(runsDir),
  };
}

/** Runs scenarios of every suite, and terminal tests, in a copy of the checkout. */
async function passesInCopy(name, { node = process.execPath, uid }) {
  const dir = path.join(scratch, name);
  for (const file of execFileSync('git', ['ls-files', '-z'], { encoding: 'utf8' })
    .split('\0')
    .filter(fs.existsSync)) {
    fs.cpSync(file, path.join(dir, file));
  }
  fs.mkdirSync(path.join(dir, 'node_modules'));
  fs.mkdirSync(path.join(dir, 'home'));
  if (uid) execFileSync('chown', ['-R', `${uid}:${uid}`, dir]);
  const modules = fs
    .readdirSync('node_modules')
    .filter((entry) => entry !== '.cache')
    .map((entry) => `node_modules/${entry}`);
  const sameDisk = fs.statSync('node_modules').dev === fs.statSync(dir).dev;
  execFileSync('cp', [sameDisk ? '-al' : '-a', ...modules, path.join(dir, 'node_modules')]);

  const chosen =
    'terminal.spec|workspace.spec.*(cleanup|repository)|engine.spec|smoke|feature-no-hang|transcripts|asks permission|a hook blocks|inbox.*round trip @';
  const projects = ['harness', 'claude', 'pi', 'engine'].map((project) => `--project=${project}`);
  const env = { PATH: `${path.dirname(node)}:${process.env.PATH}`, HOME: path.join(dir, 'home') };
  const child = spawn(
    node,
    [CLI, 'test', '-c', 'playwright.all.config.ts', ...projects, `--grep=${chosen}`, '--reporter=dot'],
    { cwd: dir, env, uid, gid: uid },
  );
  const [output, errors, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  assert.equal(code, 0, output + errors);
  return /\d+ passed/.exec(output)[0];
}

const CHECKS = {
  async '500 terminal tests on 8 workers'() {
    const run = startTerminals();
    const { stats, suites } = await run.report;
    assert.deepEqual([stats.expected, stats.unexpected], [500, 0]);
    assert.deepEqual([run.subjects(), run.workspaces()], [[], []]);

    const samples = suites[0].specs.map(({ tests }) =>
      JSON.parse(tests[0].annotations.find(({ type }) => type === 'sample').description),
    );
    // From each worker's tenth test, when it has warmed up, to its last.
    const growth = (field) =>
      Math.max(
        ...[...new Set(samples.map(({ worker }) => worker))].map((pid) => {
          const own = samples.filter(({ worker }) => worker === pid).slice(10);
          return own.length > 0 ? own.at(-1)[field] - own[0][field] : 0;
        }),
      );
    assert.ok(growth('fds') <= 0, `a worker gained ${growth('fds')} file descriptors`);
    assert.ok(growth('mb') < 10, `a worker gained ${growth('mb')} MB`);
    return `${(stats.duration / 1000).toFixed(0)} s; the most that a worker gained: ${growth('fds')} descriptors, ${growth('mb').toFixed(1)} MB`;
  },

  async 'Ctrl+C in mid-run'() {
    const run = startTerminals();
    await until('subjects start', () => run.subjects().length > 4);
    process.kill(-run.child.pid, 'SIGINT');
    assert.ok((await run.report).stats.expected < 500);
    await until('subjects end', () => run.subjects().length === 0);
    assert.deepEqual(run.workspaces(), []);
    return 'no subject and no workspace is left';
  },

  async 'SIGKILL of a worker'() {
    const run = startTerminals('--grep=terminal [1-3]?\\d$', '--workers=2');
    let worker;
    await until('a subject starts', () => (worker = /\0WORKER=(\d+)/.exec(run.subjects().join())?.[1]));
    process.kill(Number(worker), 'SIGKILL');
    assert.ok((await run.report).stats.unexpected > 0);
    await until('subjects end', () => run.subjects().length === 0);
    return 'no subject is left';
  },

  'a path with spaces and non-Latin letters': () => passesInCopy('my projects/テスト ü', {}),

  'a user who is not root': () => passesInCopy('user', { uid: process.getuid() === 0 ? NOBODY : undefined }),

  async 'another Node'() {
    const node = process.env.E2E_OTHER_NODE;
    if (!node) return 'NOT RUN: set E2E_OTHER_NODE to a Node 22 or 24';
    return `${execFileSync(node, ['--version'], { encoding: 'utf8' }).trim()}, ${await passesInCopy('node', { node })}`;
  },
};

for (const [name, check] of Object.entries(CHECKS).filter(([title]) =>
  title.includes(process.argv[2] ?? ''),
)) {
  try {
    console.log(`${name}: ${await check()}`);
  } catch (error) {
    console.log(`${name}: FAILED\n${error.message}`);
    process.exitCode = 1;
  }
}
fs.rmSync(scratch, { recursive: true, force: true });
