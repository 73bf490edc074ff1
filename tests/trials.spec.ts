import fs from 'node:fs';
import { expect } from 'fleetwright';
import { rateOf } from '../helpers/text/rate.js';
import { config, spec } from './support/inline-project.js';
import { cloud, test } from './support/live.js';
import { ASK } from './support/programs.js';
import { allTexts } from './support/zips.js';

const ask = ({ url, key }, content = 'x') =>
  fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] }),
  }).then(async (response) => (await response.json()).choices?.[0].message.content);

const withMatrix = (inner, fields = '') =>
  config(
    `reporter: [['json', { outputFile: 'report.json' }], [${JSON.stringify(inner.reporter)}]], ${fields}`,
  );

test("the interval is Wilson's", () => {
  // From Newcombe (1998), "Two-sided confidence intervals for the single proportion".
  expect(rateOf(81, 263).interval).toEqual([0.2553, 0.3662]);
  expect(rateOf(0, 20).interval).toEqual([0, 0.1611]);
  expect(rateOf(29, 29).interval).toEqual([0.883, 1]);
});

test('each trial has its own workspace and model, and a few run at once', async ({ trials, model }) => {
  const roots = [];
  let [running, most] = [0, 0];

  const counts = await trials.run({ count: 5, pass: 3, concurrency: 2 }, async (trial) => {
    const number = roots.push(trial.workspace.root);
    most = Math.max(most, ++running);
    await expect.poll(() => most, { intervals: [5] }).toBe(2);
    await expect(trial.workspace.file('mark')).not.toExist();
    await trial.workspace.write({ mark: '' });
    trial.model.when({}).say('ok', { usage: { input: 10, output: 0 } });
    await ask(trial.model);
    running--;
    expect(trial.model.requests).toHaveLength(1);
    expect(number).not.toBe(2);
    return number !== 4;
  });

  expect(counts).toEqual({ passed: 3, failed: 2, errors: 0 });
  expect(most).toBe(2);
  expect(roots.filter((root) => fs.existsSync(root))).toEqual([]);
  expect(model.usage.totalTokens).toBe(50);
});

test('a failure around the model is an error, whatever the body makes of it', async ({ trials }) => {
  const errors = {
    'The model did not answer: scripted failure': async ({ model }) => {
      model.when({}).fail({ status: 500 });
      await ask(model);
    },
    'no rule matches': async ({ model }) => expect(await ask(model)).toBe('ok'),
    'is not a function': ({ model }) => model.wen({}),
    'no-such-command': ({ workspace }) => workspace.run('no-such-command'),
    SIGSEGV: ({ workspace }) => workspace.run('sh', ['-c', 'kill -SEGV $$']),
  };
  for (const [cause, body] of Object.entries(errors)) {
    const { message } = await trials.run({ count: 1 }, body).catch((error) => error);
    expect(message).toMatch(
      /^trials.run\(\) needs 1 of 1 to pass, and got 0 passed, 0 failed, 1 error: no rate/,
    );
    expect(message).toContain(cause);
  }
  await expect(trials.run({ count: 1, timeoutMs: 1 }, () => new Promise(() => {}))).rejects.toThrow(
    /1 error[^]*timed out after 1 ms/,
  );

  const retried = await trials.run({ count: 1 }, async ({ model }) => {
    model.when({}).fail({ status: 500 }).say('ok');
    await ask(model);
    return (await ask(model)) === 'ok';
  });
  expect(retried.passed).toBe(1);
});

test('a body that returns nothing hits, and one that returns a falsy value misses', async ({ trials }) => {
  const values = [undefined, true, ['yes'], false, null, 0, ''];

  const counts = await trials.run({ count: 7, pass: 3 }, () => values.pop());

  expect(counts).toEqual({ passed: 3, failed: 4, errors: 0 });
});

test('wrong options throw before a trial starts', async ({ trials }) => {
  let runs = 0;
  const wrong = [10, {}, { count: 0 }, { count: '3' }, { count: 3, pass: 4 }, { count: 3, pass: 0.8 }];
  for (const options of wrong) await expect(trials.run(options, () => runs++)).rejects.toThrow(TypeError);
  await expect(trials.run({ count: 1 })).rejects.toThrow('The body of trials.run() must be a function');
  expect(runs).toBe(0);
});

test('the report has the rate, the evidence and the trace, and the budget is shared', async ({
  inner,
  workspace,
}) => {
  const { byTitle, output } = await inner.run({
    'playwright.config.js': withMatrix(inner, `use: { trace: 'retain-on-failure', strict: false }`),
    'a.spec.js': spec(`const ask = ${ask};
      const body = (misses) => {
        let number = 0;
        return async ({ workspace }) => {
          const own = ++number;
          await workspace.run('echo', ['run-' + own]);
          if (own === 5) workspace.oops();
          expect(misses).not.toContain(own);
        };
      };
      test('enough', ({ trials }) => trials.run({ count: 5, pass: 3, concurrency: 1 }, body([2])));
      test('skips', ({ trials }) => trials.run({ count: 5 }, () => test.skip(true, 'not here')));
      test.describe(() => {
        test.use({ tokenBudget: { total: 25 } });
        test('spends', ({ trials }) => trials.run({ count: 9, pass: 1, concurrency: 1 }, ({ model }) => {
          model.when({}).say('ok', { usage: { input: 10, output: 0 } });
          return ask(model);
        }));
      });
      test('too few', ({ trials }) => trials.run({ count: 3, pass: 2, concurrency: 1 }, body([1, 3])));`),
  });

  const { enough, skips, spends, 'too few': tooFew } = byTitle;
  expect([enough, skips, spends, tooFew].map(({ status }) => status)).toEqual([
    'passed',
    'skipped',
    'failed',
    'failed',
  ]);
  expect(enough.annotations.trials).toBe('3 passed, 1 failed, 1 error: 75% (30–95%)');
  expect(enough.annotations.warning).toContain('1 of 5 trials ended in an error');
  expect(enough.attachments['trial 2: stdout']).toBe('run-2\n');
  expect(output).toMatch(/^enough +passed 3\/4 75% \(30–95%\), 1 error /m);
  expect(spends.error).toContain('the test used 30 total tokens and its cap is 25');
  expect(tooFew.error).toMatch(/needs 2 of 3 to pass, and got 1 passed, 2 failed[^]*Miss in trial 1:/);
  const traces = Object.entries(allTexts(workspace.file('test-results').path)).filter(([name]) =>
    /too-few.*\.trace$/.test(name),
  );
  expect(traces.filter(([, text]) => text.includes('frame-snapshot'))).toHaveLength(3);
  expect(inner.leftovers()).toEqual([]);
});

test('the matrix counts plain repeats', async ({ inner }) => {
  const { output } = await inner.run(
    {
      'playwright.config.js': withMatrix(inner),
      'a.spec.js': spec(`test('mostly', ({}, info) => expect(info.repeatEachIndex).not.toBe(2));`),
    },
    { args: ['--repeat-each=3'] },
  );

  expect(output).toMatch(/^mostly +FAILED 2\/3 67% \(21–94%\)/m);
  expect(output).toContain('In all: 2 passed, 1 failed');
});

test(
  'trials and their verdicts are recorded, and replay with no upstream',
  { tag: '@slow' },
  async ({ inner, model }) => {
    const verdict = (passed, quote) => JSON.stringify({ passed, quote, reason: 'I looked.' });
    model.when({ user: /Condition: it greets[^]*\+hello/ }).say(verdict(true, '+hello'));
    model.when({ user: /Condition: it greets/ }).say(verdict(false, ''));
    model.when({ user: /Condition: invented/ }).say(verdict(true, 'nowhere to be found'));
    let asked = 0;
    model.when({ user: 'write' }).reply(() => (++asked === 2 ? 'goodbye' : 'hello'));
    const files = (more) => ({
      'playwright.config.js': config(),
      'a.spec.js': spec(`const ask = ${ask};
      const work = async ({ model, workspace }) => {
        await workspace.write({ 'a.txt': (await ask(model, 'write')) + '${more}' });
        await workspace.run('node', ['-e', 'fs.writeFileSync(process.env.E2E_USAGE_FILE + ".log", "" + Math.random())']);
      };
      test('rate', ({ trials }) => trials.run({ count: 3, pass: 2, concurrency: 1 }, async (trial) => {
        await work(trial);
        await expect(trial.model).toMeet('it greets');
        expect(trial.model.requests).toHaveLength(1);
      }));
      test('negated', async ({ model, workspace }) => {
        await work({ model, workspace });
        await expect(model).not.toMeet('invented');
      });`),
    });
    const run = (env, more = '', args = ['-g', 'rate']) => inner.run(files(more), { env, args });

    const recorded = await run({ ...cloud('openai', model.url), E2E_LLM: 'record' }, '', []);
    const spent = model.requests.length;
    const replayed = await run({ E2E_LLM: 'replay' });
    const changed = await run({ E2E_LLM: 'replay' }, ' and more');

    expect(recorded.byTitle.rate.annotations.trials).toMatch(/^2 passed, 1 failed, 0 errors/);
    expect(recorded.byTitle.negated.error).toContain(
      "has no verdict: the judge's quote is not in the evidence",
    );
    expect(replayed.tests[0].status).toBe('passed');
    expect(replayed.tests[0].annotations).toMatchObject({
      trials: recorded.byTitle.rate.annotations.trials,
      'model-judged': "'it greets' is met: I looked. Evidence: '+hello'",
    });
    expect(changed.tests[0].error).toMatch(/0 passed, 0 failed, 3 errors[^]*has drifted/);
    expect(model.requests).toHaveLength(spent);
  },
);

test('under the script toMeet skips, and never passes', async ({ inner }) => {
  const { tests } = await inner.run({
    'a.spec.js': spec(`for (const negated of [false, true])
      test('judged ' + negated, async ({ model, workspace }) => {
        model.when({}).say('{"passed":true,"quote":"exit code 0"}');
        await workspace.run('node', ['-e', ${JSON.stringify(`${ASK} ask('x')`)}]);
        await (negated ? expect(model).not : expect(model)).toMeet('it ends');
      });`),
  });

  expect(tests.map(({ status }) => status)).toEqual(['skipped', 'skipped']);
  expect(tests[0].annotations.skip).toContain("only a live model can judge 'it ends'");
});

test('a program can be ended at a request, which is seen and not answered', async ({
  _scenario,
  model,
  workspace,
}) => {
  model.when({}).say('ok');
  _scenario.home.endAt(({ user }) => user === 'last');

  const { stdout } = await workspace.run('node', [
    '-e',
    `${ASK} ask('first').then(() => console.log('one')).then(() => ask('last')).then(() => console.log('two'))`,
  ]);

  expect(stdout).toBe('one\n');
  expect(model.requests.map(({ user }) => user)).toEqual(['first', 'last']);
});
