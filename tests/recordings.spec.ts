import fs from 'node:fs';
import { expect, tool } from 'fleetwright';
import { locateCli } from '../helpers/providers/locate.js';
import { BUILT_IN_PROVIDERS, labelOf, providerOf } from '../helpers/providers/registry.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { VENDORS } from '../helpers/settings/vendors.js';
import { repo, spec } from './support/inline-project.js';
import { cloud, REAL_KEY, test } from './support/live.js';
import { SDKS } from './support/sdks.js';
import { strictVendor } from './support/vendor-rules.js';

const ROUTES = [...BUILT_IN_PROVIDERS, providerOf('pi@1.10.0')].flatMap((provider) =>
  [provider.protocol, ...(provider.otherProtocols ?? [])].map((protocol) => ({ provider, protocol })),
);

const FOREVER = 'tail -f /dev/null';
const killing = (pid) => tool.shell(`kill ${pid} && touch stopped`);
const IN_THE_SHELL = {
  start: tool.shell(`${FOREVER} >/dev/null 2>&1 & echo "pid $!"`),
  id: /pid (\d+)/,
  stop: killing,
};

/** How each CLI starts a command in the background, what it calls that, and how a model stops it. */
const BACKGROUND = {
  claude: {
    start: tool.named('Bash', { command: FOREVER, run_in_background: true }),
    id: /with ID: (\w+)/,
    stop: (task_id) => tool.named('TaskStop', { task_id }),
  },
  codex: {
    start: tool.named('exec_command', { cmd: 'read line', tty: true, yield_time_ms: 250 }),
    id: /session ID (\d+)/,
    stop: (id) => tool.named('write_stdin', { session_id: Number(id), chars: '\n', yield_time_ms: 20_000 }),
  },
  copilot: {
    start: tool.named('bash', { command: FOREVER, description: 'Wait', mode: 'async' }),
    id: /started in background with shellId: (\w+)/,
    stop: (shellId) => tool.named('stop_bash', { shellId }),
  },
  gemini: {
    start: tool.named('run_shell_command', { command: FOREVER, is_background: true }),
    id: /PID: (\d+)/,
    stop: killing,
  },
  qwen: {
    start: tool.named('run_shell_command', { command: FOREVER, is_background: true }),
    id: /^id: (\w+)/m,
    stop: (task_id) => tool.named('task_stop', { task_id }),
  },
};

const found = (pattern, { toolResults }) => pattern.exec(toolResults.map(({ text }) => text).join('\n'))[1];

for (const { provider, protocol } of ROUTES) {
  test(
    `a recording made through ${labelOf(provider)} for ${SDKS[protocol].vendor} replays in a new workspace with the upstream stopped`,
    { tag: '@slow' },
    async ({ under, workspace }) => {
      const located = locateCli(provider, repo, readRunSettings());
      test.skip('missing' in located, located.missing);
      const upstream = await Scenario.open({ name: 'upstream', provider, rootDir: workspace.projectDir });
      const vendor = await strictVendor(upstream.model.url);
      const { model, protocols } = VENDORS[SDKS[protocol].vendor];
      const recording = await under(
        { ...cloud(SDKS[protocol].vendor, vendor.url), E2E_LLM: 'record', E2E_MODEL: model },
        provider,
      );
      const inProject = (name) => recording.workspace.file(name).path;
      const background = BACKGROUND[provider.name] ?? IN_THE_SHELL;
      upstream.model
        .when({ user: /two files/ })
        .call(tool.write(inProject('a.txt'), 'ho\n'))
        .call(tool.edit(inProject('a.txt'), 'ho', 'hi'))
        .call(
          tool.shell(`node -e 'setTimeout(console.log, 600, "slow")'`),
          tool.shell(`cp '${inProject('a.txt')}' b.txt; date -u +%FT%T.%NZ; date; pwd`),
          background.start,
        )
        .reply((request) => background.stop(found(background.id, request)))
        .call(tool.shell('git add a.txt b.txt && git commit -m Two'))
        .reply((request) => tool.shell(`git tag made ${found(/ (\w+)\] Two/, request)}`))
        .say(`Done with ${REAL_KEY}.`);
      const live = await recording.agent().ask('Make two files').finally(vendor.close);
      expect(vendor.refused).toEqual([]);
      await recording.stop();
      recording.keepRecordings();
      await upstream.stop();
      await upstream.remove();

      const replay = await under({ E2E_LLM: 'replay' }, provider);
      const replayed = await replay.agent().ask('Make two files');
      const tagged = await replay.workspace.run('git', ['show', 'made:b.txt']);
      await replay.stop();

      expect([upstream, replay].flatMap(({ timeline }) => timeline.openProblems())).toEqual([]);
      const built = ({ model }) => [...new Set(model.requests.map((one) => `${one.model} ${one.protocol}`))];
      expect(built(recording)).toEqual([expect.stringMatching(`^${model} (${protocols.join('|')})$`)]);
      expect(built(replay)).toEqual(built(recording));
      expect(replay.model.toolCalls.filter(({ isError }) => isError)).toEqual([]);
      expect(replay.model.toolCalls.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(['write', 'edit']),
      );
      expect(tagged.stdout).toBe('hi\n');
      expect(replayed.tokens).toEqual(live.tokens);
      const stored = workspace.file('recording.json').text();
      expect(stored).toContain('<workspace>/project/a.txt');
      expect([REAL_KEY, repo.slice(0, -1)].filter((text) => stored.includes(text))).toEqual([]);
    },
  );
}

/** A file of each version of the format, which every later release must still play. */
const sample = (version) =>
  fs.readFileSync(new URL(`samples/recording-${version}.txt`, import.meta.url), 'utf8');
const [VERSION_1, VERSION_2] = [1, 2].map(sample);

for (const [index, text] of [VERSION_1, VERSION_2].entries()) {
  for (const protocol of ['anthropic', 'openai-chat']) {
    test(`version ${index + 1} plays in ${protocol} on another day, with this run's paths and ids`, async ({
      under,
      workspace,
    }) => {
      await workspace.write({ 'recording.json': `\uFEFF${text.replace(/\r?\n/g, '\r\n')}` });
      const replay = await under({ E2E_LLM: 'replay' });
      const client = SDKS[protocol].connect(replay.model.url, 'any', true);

      expect((await client.ask('weather?')).inputs).toEqual([{ city: replay.workspace.root }]);
      expect((await client.answerCalls(['job 77b0e4a1c9 rain on 2027-11-30, took 340 ms'])).text).toBe(
        'See job 77b0e4a1c9.',
      );
    });
  }
}

const DRIFTS = {
  'another tool result': [
    VERSION_1,
    ['job 3fa9c2d17e snow'],
    /first at step 3:\n +recorded: toolResult "job \* rain.*\n +now: +toolResult "job \* snow"/,
  ],
  'a subject that stops early': [VERSION_1, undefined, /now: +this was never sent/],
  'a word that is no id': [VERSION_2, ['job 3fa9c2d17e snow'], /recorded: toolResult "job 3fa9c2d17e rain/],
  'a newer version': [
    VERSION_2.replace('"version": 2', '"version": 3'),
    undefined,
    /version 3, and this fleetwright reads up to 2/,
  ],
  'a merge conflict': [
    VERSION_2.replace('  "choice"', '=======\n$&'),
    undefined,
    /recording\.json:4:1 is damaged/,
  ],
  'a step of no kind': [
    VERSION_1.replace('"user"', '"usr"'),
    undefined,
    /json:6:7 is damaged.*conversations\.0\.0 must be an object with one of user/,
  ],
  'a field of the wrong type': [
    VERSION_2.replace('"forecast"', '7'),
    undefined,
    /model\.calls\.0\.name must be a string/,
  ],
  'a misspelt key': [
    VERSION_1.replace('"calls"', '"cals"'),
    undefined,
    /model\.cals is unknown here; did you mean "calls"\?/,
  ],
  'a vendor that there is not': [
    VERSION_2.replace('"anthropic"', '"acme"'),
    undefined,
    /choice\.vendor must be one of/,
  ],
  'an edit that would not be played': [
    VERSION_2.replace('See job', 'Read job'),
    undefined,
    /another text or other calls than its answer/,
  ],
  'a wire without its end': [
    VERSION_2.replaceAll('message_stop', 'ping'),
    undefined,
    /wire must hold a whole answer/,
  ],
};

for (const [what, [stored, results, message]] of Object.entries(DRIFTS)) {
  test(`replay fails on ${what}, with the command that records`, async ({ under, workspace }) => {
    await workspace.write({ 'recording.json': stored });
    const replay = await under({ E2E_LLM: 'replay' });
    const client = SDKS.anthropic.connect(replay.model.url, 'any');

    await client
      .ask('weather?')
      .then(() => results && client.answerCalls(results))
      .catch(() => {});
    await replay.stop();

    expect(replay.timeline.openProblems().join()).toMatch(message);
    expect(replay.timeline.openProblems().join()).toContain('To record it, run: the-command');
  });
}

test('only a test that passes is recorded, beside its file', async ({ inner, model, workspace }) => {
  model.when({}).say('ok');
  const files = {
    'a.spec.js': spec(`for (const title of ['good', 'bad']) test(title, async ({ model }) => {
      const body = JSON.stringify({ messages: [{ role: 'user', content: title }] });
      await (await fetch(model.url + '/v1/messages', { method: 'POST', body, headers: { 'x-api-key': model.key } })).text();
      expect(title).toBe('good');
    });`),
  };

  await inner.run(files, { env: { ...cloud('anthropic', model.url), E2E_LLM: 'record' } });
  const { byTitle } = await inner.run(files, { env: { E2E_LLM: 'replay' } });

  expect(fs.readdirSync(workspace.file('a.spec.js-recordings').path)).toEqual([
    expect.stringMatching(/^good-\w{6}\.json$/),
  ]);
  expect(byTitle.good.status).toBe('passed');
  expect(byTitle.bad.error).toMatch(
    /There is no recording at .*\nTo record it, run: E2E_LLM=record npx playwright test a\.spec\.js:2/,
  );
  expect(model.requests).toHaveLength(2);
});
