import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { buffer, text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { defineProvider, expect } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import { config, spec, test } from './support/inline-project.js';
import { ASK, errorOf, isAlive, node, STAY } from './support/programs.js';
import { allTexts, unzip } from './support/zips.js';

const linesOf = (stream) => {
  const lines = readline.createInterface(stream)[Symbol.asyncIterator]();
  return async () => (await lines.next()).value;
};

/** A scenario of its own, for a test of how a test ends. */
const scenarioIn = (workspace, options, body) =>
  withScenario({ rootDir: workspace.projectDir, ...options }, body);

test('a test talks to a program turn by turn, isolated and metered', async ({ workspace, model }) => {
  model.when({}).say('ok', { usage: { input: 7, output: 3 } });
  const { stdin, stdout, exited } = workspace.spawn(
    ...node(`${ASK} console.log(process.env.HOME, process.env.WHO);
      require('readline').createInterface(process.stdin)
        .on('line', async (line) => console.log(line, (await ask(line)).status))
        .on('close', () => { console.error('bye'); process.exitCode = 3; });`),
    { env: { WHO: 'me' } },
  );
  const next = linesOf(stdout);

  expect(await next()).toBe(`${workspace.homeDir} me`);
  stdin.write('one\n');
  expect(await next()).toBe('one 200');
  stdin.end();

  expect(await exited).toMatchObject({
    exitCode: 3,
    stdout: `${workspace.homeDir} me\none 200\n`,
    stderr: 'bye\n',
    tokens: { totalTokens: 10 },
  });
});

test('bytes pass unchanged both ways, and wait for a reader who comes after the exit', async ({
  workspace,
}) => {
  const bytes = randomBytes(3_000_000);
  const { stdin, stdout, exited } = await workspace.spawn('cat');

  stdin.end(bytes);
  await exited;

  expect((await buffer(stdout)).equals(bytes)).toBe(true);
});

test('a character that is split between writes is recorded whole', async ({ workspace, _scenario }) => {
  const { stdin, stdout, exited } = workspace.spawn('cat');

  for (const byte of Buffer.from('é😀')) {
    stdin.write(Buffer.of(byte));
    await once(stdout, 'data');
  }
  stdin.end();

  expect((await exited).stdout).toBe('é😀');
  expect(_scenario.timeline.programs[0].stdin.text()).toBe('é😀');
});

test('unread output neither blocks nor piles up, and a late reader is told of the gap', async ({
  workspace,
}) => {
  const { stdout, exited } = workspace.spawn('head', ['-c', '100000000', '/dev/zero']);

  expect((await exited).exitCode).toBe(0);
  expect(stdout.readableLength).toBeLessThan(65 * 2 ** 20);
  await expect(finished(stdout.resume())).rejects.toThrow(
    'More than 64 MB of the stdout of head went unread',
  );
});

test('stdout ends when the program closes it, or exits while a child holds it', async ({ workspace }) => {
  expect(await text(workspace.spawn('sh', ['-c', 'echo a; exec >&-; read line']).stdout)).toBe('a\n');
  expect(await text(workspace.spawn('sh', ['-c', 'sleep 1000 & echo b']).stdout)).toBe('b\n');
});

test('what is written to a program that does not take it is dropped', async ({ workspace }) => {
  const { stdin, exited } = workspace.spawn('head', ['-c', '1']);

  stdin.write(Buffer.alloc(5_000_000, 'a'));
  expect((await exited).stdout).toBe('a');

  await expect(finished(stdin.end('too late'))).resolves.toBeUndefined();
});

test('a program that cannot start, and a wrong argument, throw at the call', async ({
  workspace,
  _scenario,
}) => {
  const cli = _scenario.cli({ command: 'cat' });

  expect(() => workspace.spawn('no-such-program')).toThrow('Command not found: no-such-program');
  expect(() => workspace.spawn('cat', ['\0'])).toThrow('an argument has a NUL character');
  expect(() => workspace.spawn()).toThrow('The command of workspace.spawn()');
  expect(() => workspace.spawn('cat', { cwd: '.' })).toThrow('an array of strings');
  expect(() => cli.spawn('-n')).toThrow('The arguments of cli.spawn()');
  expect(() => cli.spawn([], { timeout: '1' })).toThrow('The option timeout of cli.spawn()');
});

test('cli.spawn starts the configured program', async ({ _scenario }) => {
  const { stdout } = _scenario.cli({ command: 'echo', args: ['first'] }).spawn(['second']);

  expect(await text(stdout)).toBe('first second\n');
});

test("agent.run and agent.spawn add no argument, and have the provider's environment", async ({
  workspace,
}) => {
  const provider = defineProvider({
    name: 'shell',
    protocol: 'openai-chat',
    connect: () => ({ env: { MARK: 'connected' } }),
    cli: { command: 'sh', headless: () => ['--wrong'], interactive: ['--wrong'] },
  });

  await scenarioIn(workspace, { provider }, async ({ agent }) => {
    expect((await agent.run(['-c', 'echo $MARK $#; cat'], { input: 'in' })).stdout).toBe('connected 0\nin');
    const { stdin, stdout } = agent.spawn();
    stdin.end('echo $MARK');
    expect(await text(stdout)).toBe('connected\n');

    await expect(agent.run('--version')).rejects.toThrow('The arguments of agent.run()');
    await expect(agent.run([], { input: 1 })).rejects.toThrow('The option input of agent.run()');
    expect(() => agent.spawn({})).toThrow('The arguments of agent.spawn()');
  });
});

test('a program that is left running is ended, with no doubt', async ({ workspace }) => {
  const { pid, exited } = await scenarioIn(workspace, {}, async (inner) => {
    const { stdout, exited } = inner.workspace.spawn(...node(`console.log(process.pid); ${STAY}`));
    return { pid: Number(await linesOf(stdout)()), exited };
  });

  expect(isAlive(pid)).toBe(false);
  expect((await exited).signal).toBe('SIGKILL');
});

const OVERRUN = 'the test used 100 total tokens and its cap is 10';
const REPORT_USAGE = `fs.writeFileSync(process.env.E2E_USAGE_FILE, '{"inputTokens":50,"outputTokens":50}');`;
const UNAWAITED = {
  'a crash': [['sh', ['-c', 'kill -KILL $$']], 'sh was killed by SIGKILL'],
  'a timeout': [[...node(STAY), { timeout: 1 }], 'timed out after 1 ms (timeout) and was killed'],
  'an overrun at the gateway': [node(`${ASK} ask('a').then(() => ask('b')); ${STAY}`), OVERRUN],
  'an overrun that shows only when the test ends': [
    node(`${REPORT_USAGE} fs.closeSync(1); ${STAY}`),
    OVERRUN,
  ],
};

for (const [name, [args, message]] of Object.entries(UNAWAITED)) {
  test(`${name} fails a test that never waited for the exit`, async ({ workspace }) => {
    const ended = scenarioIn(workspace, { tokenBudget: { total: 10 } }, async (inner) => {
      inner.model.when({}, { optional: true }).say('ok', { usage: { input: 50, output: 50 } });
      await text(inner.workspace.spawn(...args).stdout);
    });

    await expect(ended).rejects.toThrow(message);
  });
}

test('an error that the test catches, however late, does not fail it again', async ({
  workspace,
  _scenario,
}) => {
  const { exited } = workspace.spawn(...node(STAY), { timeoutMs: 1 });
  await expect.poll(() => _scenario.timeline.problems.length).toBe(1);

  const error = await errorOf(exited);

  expect(error).toMatchObject({ name: 'RunError', code: 'timeout' });
  expect(error.message.match(/timed out/g)).toHaveLength(1);
  expect(_scenario.timeline.problems).toEqual([]);
});

test('the streams carry a secret, and the evidence of both directions does not', async ({
  inner,
  workspace,
}) => {
  const secret = `sk-${randomBytes(12).toString('hex')}`;
  const stars = '*'.repeat(secret.length);
  const { tests } = await inner.run(
    {
      'playwright.config.js': config(`use: { trace: 'on' }`),
      'a.spec.js': spec(`import { once } from 'node:events';
        test('fails', async ({ workspace }) => {
          const secret = workspace.secret(process.env.THE_VALUE);
          const { stdin, stdout } = workspace.spawn('sed', ['-u', 's/asked/answered/']);
          stdin.write('asked ' + secret.slice(0, 5));
          stdin.write(secret.slice(5) + '\\n');
          const [reply] = await once(stdout, 'data');
          throw new Error('real bytes: ' + (String(reply) === 'answered ' + secret + '\\n'));
        });`),
    },
    { env: { THE_VALUE: secret } },
  );
  const [{ error, attachments, annotations, paths }] = tests;
  const trace = Object.values(unzip(fs.readFileSync(paths.trace))).join('\n');

  expect(error).toContain('Error: real bytes: true');
  expect(annotations.warning).toBeUndefined();
  expect(attachments).toMatchObject({ stdin: `asked ${stars}\n`, stdout: `answered ${stars}\n` });
  expect(attachments.transcript).toMatch(/input: "asked \*+[^]*\nanswered \*+\n\[sed was still running/);
  for (const part of ['Spawn sed', `asked ${stars}`, `answered ${stars}`]) expect(trace).toContain(part);
  expect(Object.values(allTexts(path.join(workspace.projectDir, 'test-results'))).join()).not.toContain(
    secret,
  );
});
