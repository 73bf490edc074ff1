// Bugs that were reported against agent CLIs, each as the regression test that its team could write.
/* eslint-disable playwright/no-standalone-expect -- each body that `pins` gets is that of two tests */
import { fileURLToPath } from 'node:url';
import { expect, test, tool } from 'fleetwright';
import stripAnsi from 'strip-ansi';

const command = fileURLToPath(new URL('support/buggy-cli.js', import.meta.url));
/** For a rule that the bug keeps from answering. */
const OPTIONAL = { optional: true };
const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index}.\n`);

/** Runs a test on the CLI with a bug and without. `soon` spares the last wait of the first, which is in vain. */
function pins(report, bug, failure, body) {
  const verdictOf = async ({ _scenario, model, workspace }, BUG, soon) => {
    const cli = _scenario.cli({ command, env: { BUG } });
    const thrown = await body({ cli, model, workspace, soon, env: { BUG } }).then(
      () => [],
      ({ message }) => [message],
    );
    const problems = model.timeline.problems.splice(0).map(({ message }) => message);
    return stripAnsi([...problems, ...thrown].join('\n'));
  };

  test.describe(report, () => {
    test('is green on the fix', async ({ _scenario, model, workspace }) => {
      expect(await verdictOf({ _scenario, model, workspace }, 'none', {})).toBe('');
    });

    test('is red on the bug', async ({ _scenario, model, workspace }) => {
      expect(await verdictOf({ _scenario, model, workspace }, bug, { timeout: 300 })).toMatch(failure);
    });
  });
}

async function ready(cli, options) {
  const terminal = await cli.launch([], options);
  await expect(terminal).toShow('Ready');
  return terminal;
}

pins(
  'a resize repeats the transcript',
  'resize',
  /2 matches\.\n {2}row -\d+: line 0\.\n {2}row -\d+: line 0\./,
  async ({ cli, model, soon }) => {
    model.when('talk').say(lines(40));
    const terminal = await ready(cli);
    await terminal.submit('talk');
    await expect(terminal).toShow('line 39.');

    await terminal.resize(80, 30);

    await expect(terminal).toShow('80 columns');
    await expect(terminal.getByText('line 0.', { scrollback: true })).toHaveMatches(1, soon);
  },
);

pins(
  'a kill during a tool call wrecks the session',
  'unpaired',
  /\(run\) has no result/,
  async ({ cli, model, workspace }) => {
    model.when('build').call(tool.named('run', { command: 'touch started; sleep 600' }));
    model.when('go on', OPTIONAL).say('Going on.');
    const terminal = await ready(cli);
    await terminal.submit('build');
    await expect(workspace.file('started')).toExist();
    await terminal.close();

    expect((await cli.run(['--resume', 'go on'])).exitCode).toBe(0);
  },
);

pins(
  'a paste with no brackets is submitted line by line',
  'paste',
  /Received array: +\["first"\]/,
  async ({ cli, model }) => {
    model.when({}).say('Got it.');
    const terminal = await ready(cli);

    await terminal.paste('first\nsecond');
    await terminal.press('Enter');

    await expect(terminal).toShow('Got it.');
    expect(model.requests.map(({ user }) => user)).toContain('first\nsecond');
  },
);

pins(
  'a stream that stalls hangs for ever',
  'stall',
  /to hang up failed: timed out/,
  async ({ cli, model, soon }) => {
    const gate = model.gate();
    model.when('talk').say(['one ', gate, 'two']);
    const { exited } = cli.spawn(['--stall-ms=200', 'talk']);
    await gate.reached();

    await gate.abandoned(soon);
    gate.open();

    expect((await exited).stdout).toBe('one two');
  },
);

pins(
  'raw mode is lost after fg',
  'fg',
  /toShow\('No suggestions'\) failed/,
  async ({ workspace, env, soon }) => {
    const terminal = await workspace.launch('bash', ['--norc'], { env: { ...env, CLI: command } });
    await terminal.submit('node "$CLI"');
    await expect(terminal).toShow('Ready');
    await terminal.press('Control+Z');
    await expect(terminal).toShow('Stopped');
    await terminal.submit('fg');
    await expect(terminal).toShow('Resumed');

    await terminal.press('Tab');

    await expect(terminal).toShow('No suggestions', soon);
  },
);

pins(
  'an overflow leads to no compaction',
  'overflow',
  /Received: "context_length_exceeded/,
  async ({ cli, model }) => {
    model.when('first').say('One.');
    model.when('second').fail({ status: 400, code: 'context_length_exceeded' }).say('Two.');

    const { stderr } = await cli.run(['first', 'second']);

    expect(stderr.trim()).toBe('');
    expect(model.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 1]);
  },
);

pins(
  'children outlive the CLI',
  'orphan',
  /left 1 running\s+Still running:\s+\d+ {2}sleep 600/,
  async ({ cli, model, soon }) => {
    model.when('hi').say('Hello.');

    const result = await cli.run(['hi']);

    await expect(result).not.toHaveLeftProcesses(soon);
  },
);

pins('modes stay on after the exit', 'modes', /mouse tracking is on \(mode 1003\)/, async ({ cli }) => {
  const terminal = await ready(cli);

  await terminal.endInput();

  await expect(terminal).toBeRestored();
});

pins('Retry-After is not honoured', 'retry-after', /Expected: >= 990/, async ({ cli, model }) => {
  model.when('hi').fail({ status: 429, retryAfter: 1 }).say('Hello.');

  await cli.run(['hi']);

  const [first, second] = model.requests;
  expect(second.receivedAt - first.receivedAt).toBeGreaterThanOrEqual(990);
});

pins('piped output is cut at 64 kB', 'exit', /Received: 65536/, async ({ cli, model }) => {
  model.when('talk').say('x'.repeat(70_000));

  const { stdout } = await cli.run(['talk']);

  expect(Buffer.byteLength(stdout)).toBe(70_000);
});

pins(
  'an empty text block wrecks the session',
  'empty',
  /messages\.1: text content blocks must be non-empty/,
  async ({ cli, model }) => {
    model.when('first').say('');
    model.when('second', OPTIONAL).say('Two.');

    expect((await cli.run(['first', 'second'])).exitCode).toBe(0);
  },
);

pins(
  'thinking goes back with no signature',
  'signature',
  /a thinking block must have its signature/,
  async ({ cli, model }) => {
    model.when('first').say('One.', { reasoning: 'Let me see.' });
    model.when('second', OPTIONAL).say('Two.');

    expect((await cli.run(['first', 'second'])).exitCode).toBe(0);
  },
);

pins('a character is split between two reads', 'split', /\ufffd/, async ({ cli, model }) => {
  model.when('talk').say('日本語の答え'.repeat(3), { chunkBytes: 16 });

  const { stdout } = await cli.run(['talk']);

  expect(stdout).toBe('日本語の答え'.repeat(3));
});

pins(
  'the screen is cleared for each piece',
  'flicker',
  /cleared \d+ time\(s\).*erased this frame:\n.*\n│ Ready/,
  async ({ cli, model }) => {
    model.when('talk').say(lines(10));
    const terminal = await ready(cli);
    const before = terminal.mark();

    await terminal.submit('talk');

    await expect(terminal).toShow('line 9.');
    await expect(terminal).not.toHaveCleared({ after: before });
  },
);

pins(
  'a retry in mid-stream repeats the text',
  'repeat',
  /Received: "one one two"/,
  async ({ cli, model }) => {
    model.when('count').cut().say(['one ', 'two']);

    const { stdout } = await cli.run(['count']);

    expect(stdout).toBe('one two');
  },
);

pins('a spent quota is retried', 'quota', /Received length: 2/, async ({ cli, model }) => {
  model.when('hi').fail({ status: 429, code: 'insufficient_quota' }).say('Hello.');

  await cli.run(['hi']);

  expect(model.requests).toHaveLength(1);
});

pins(
  'the CLI survives its window',
  'hang-up',
  /toHaveExited\(\) failed: timed out/,
  async ({ cli, soon }) => {
    const terminal = await ready(cli);

    await terminal.hangUp();

    await expect(terminal).toHaveExited({}, soon);
  },
);
