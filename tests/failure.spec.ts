import { expect } from 'fleetwright';
import { config, spec, test } from './support/inline-project.js';
import { printing } from './support/programs.js';

const BROKEN = spec(`
test('broken', async ({ agent, model, workspace }) => {
  model.when({ user: /greetings/ }).say('Written.');
  await workspace.run('sh', ['-c', 'echo to-out; echo to-err >&2; echo new > made.txt; echo note > $E2E_ARTIFACTS_DIR/note.log']);
  const terminal = await agent.launch();
  await terminal.submit('add a greeting');
  await expect(terminal).toShow('API Error');
  await expect(terminal).toShow('Written.', { timeout: 100 });
});`);

test('a failure shows the screen, the request and the nearest rule, and attaches the evidence', async ({
  inner,
}) => {
  const { tests, output } = await inner.run({
    'playwright.config.js': config(`expect: { timeout: 15_000 }, projects: providerProjects(['claude'])`),
    'a.spec.ts': BROKEN,
  });
  const [{ error, attachments }] = tests;

  expect(error).toContain("expect(terminal).toShow('Written.') failed");
  expect(error).toMatch(/│ .*API Error: 400 no rule matches this request/);
  expect(error).toMatch(/user: +"add a greeting"\n +nearest rule: { user: \/greetings\/ } {2}a\.spec\.ts:4/);
  expect(error.match(/nearest rule/g)).toHaveLength(1);
  expect(attachments).toMatchObject({
    transcript: expect.stringMatching(/to-out[\s\S]*input: .*add a greeting/),
    'screen (claude)': expect.stringContaining('API Error'),
    'stdout (sh)': 'to-out\n',
    'stderr (sh)': 'to-err\n',
    'model conversation': expect.stringContaining('user: add a greeting'),
    'git diff': expect.stringMatching(/made\.txt[\s\S]*\+new/),
    'artifacts/note.log': 'note\n',
  });
  expect(output).not.toContain('Internal error');
  expect(inner.leftovers()).toEqual([]);
});

const UNMATCHED = spec(`test('unmatched', async ({ model }) => {
  const body = JSON.stringify({ messages: [{ role: 'user', content: 'anyone?' }] });
  const response = await fetch(model.url + '/v1/messages', { method: 'POST', body });
  expect([response.status, response.headers.get('x-should-retry')]).toEqual([400, 'false']);
});`);

test('an unmatched request fails a test that passed, and a kept workspace is named', async ({ inner }) => {
  const { tests, output } = await inner.run(
    { 'a.spec.js': UNMATCHED },
    { env: { KEEP_E2E_ARTIFACTS: 'True' } },
  );

  expect(tests[0].error).toMatch(/no rule matches:\n +user: +"anyone\?"/);
  expect(tests[0].attachments['model conversation']).toContain('anyone?');
  expect(inner.leftovers()).toHaveLength(1);
  expect(output).toContain(inner.leftovers()[0]);
});

test('a failed check of a file shows the screen, and a hint names the nearest line', async ({
  workspace,
}) => {
  const terminal = await workspace.launch(...printing('/runs/it-writes-17\r\nWritten.\r\nCreate it? [y/n]'));
  await expect(terminal).toShow('[y/n]');

  await expect(expect(workspace.file('a')).toExist({ timeout: 1 })).rejects.toThrow('Create it?');
  await expect(expect(terminal).toShow('Writen.', { timeout: 1 })).rejects.toThrow('Nearest text, on row 1');
});

test('a bad switch stops the run before any test', async ({ inner }) => {
  const { exitCode, output, tests } = await inner.run(
    { 'playwright.config.js': config(`projects: providerProjects(['claude'])`), 'a.spec.js': UNMATCHED },
    { env: { KEEP_E2E_ARTIFACTS: 'yes please' } },
  );

  expect({ exitCode, tests }).toEqual({ exitCode: 1, tests: [] });
  expect(output).toContain('KEEP_E2E_ARTIFACTS is "yes please". Set it to 1, true, 0 or false');
});

test('a CLI that is not installed skips its row, and its variable brings it back', async ({ inner }) => {
  const { byTitle } = await inner.run(
    {
      'mine.js': 'console.log("mine got", process.argv[2])',
      'a.spec.js': spec(`import { defineProvider } from 'fleetwright';
        for (const name of ['missing', 'given']) {
          const provider = defineProvider({
            name, protocol: 'anthropic', connect: () => ({}),
            cli: { command: 'no-such-cli', install: 'npm i mine', headless: (prompt) => [prompt] },
          });
          const own = test.extend({ provider: [provider, { scope: 'worker' }] });
          own(name, async ({ agent }) => expect((await agent.ask('hi')).stdout).toBe('mine got hi\\n'));
        }`),
    },
    { env: { E2E_GIVEN_BIN: 'mine.js' } },
  );

  expect(byTitle.missing.annotations.skip).toBe(
    'no-such-cli is not installed. Run `npm i mine`, or set E2E_MISSING_BIN.',
  );
  expect(byTitle.given.status).toBe('passed');
});
