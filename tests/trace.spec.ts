import fs from 'node:fs';
import { expect } from 'fleetwright';
import { traceZip } from '../fixtures/trace/zip.js';
import { Secrets } from '../helpers/text/secrets.js';
import { config, repo, spec, test } from './support/inline-project.js';
import { allTexts, traceEvents, unzip } from './support/zips.js';

const screensIn = (file) => traceEvents(file).filter((event) => event.type === 'frame-snapshot');
const tracesOf = ({ attempts }) =>
  attempts.map(
    ({ attachments }) =>
      attachments.filter(({ name, path }) => name === 'trace' && screensIn(path).length > 0).length,
  );

/** The oldest Playwright that we accept lacks a mode. */
const ifKnown = (mode, traces) =>
  fs.readFileSync(`${repo}node_modules/playwright/types/test.d.ts`, 'utf8').includes(`'${mode}'`)
    ? { [mode]: traces }
    : {};

test('the trace option decides in every mode, with retries', { tag: '@slow' }, async ({ inner }) => {
  test.slow();
  const expected = {
    off: [0, 0],
    on: [1, 1],
    'retain-on-failure': [1, 0],
    'on-first-retry': [0, 1],
    ...ifKnown('retain-on-failure-and-retries', [1, 1]),
  };
  const projects = Object.keys(expected).map((name) => ({ name, use: { trace: name } }));

  const { tests } = await inner.run({
    'playwright.config.js': config(`retries: 1, projects: ${JSON.stringify(projects)}`),
    'a.spec.js': spec(`test('fails once, at teardown', async ({ workspace, model }, { retry }) => {
      await workspace.run('echo', ['hello']);
      if (!retry) await fetch(model.url + '/v1/messages', { method: 'POST', body: '{"messages":[]}' });
    });`),
  });

  expect(Object.fromEntries(tests.map((entry) => [entry.project, tracesOf(entry)]))).toEqual(expected);
  expect(tests[0].attachments).toEqual({});
});

test(
  'a trace survives a timeout, stays small, and falls back to an attachment of its own',
  { tag: '@slow' },
  async ({ inner }) => {
    test.slow();
    const { byTitle } = await inner.run(
      {
        'a.spec.js': spec(`
        test('timeout', async ({ workspace }) => {
          const terminal = await workspace.launch('sh', ['-c', 'echo waiting; cat']);
          await expect(terminal).toShow('waiting');
          test.setTimeout(Date.now() - test.info()._startWallTime + 200);
          await expect(terminal).toShow('never', { timeout: 0 });
        });
        test('long', async ({ workspace }) => {
          const code = \`let n = 0; const word = (c) => '\\\\x1b[38;5;' + c + 'm' + crypto.randomUUID().slice(0, 8);
            process.stdin.setRawMode(true).on('data', () => console.log([1, 2, 3, 4, 5, 6, 7, 8].map(word).join(' '), 'key ' + ++n + '.'));
            console.log('ready');\`;
          const terminal = await workspace.launch('node', ['-e', code]);
          await expect(terminal).toShow('ready');
          for (let n = 1; n <= 500; n++) {
            await terminal.press('k');
            await expect(terminal).toShow('key ' + n + '.');
          }
        });
        const changed = test.extend({ gone: [async ({}, use, info) => { info._tracing.maybeGenerateNextTraceRecordingPath = undefined; await use(); }, { auto: true }] });
        changed('fallback', ({ workspace }) => workspace.run('echo', ['hello']));`),
      },
      { args: ['--trace=on'] },
    );

    const last = traceEvents(byTitle.timeout.paths.trace).findLast((event) => event.class === 'Terminal');
    expect(byTitle.timeout.status).toBe('timedOut');
    expect(last).toMatchObject({ title: "toShow('never')", stack: [{ line: 7 }] });
    expect(screensIn(byTitle.long.paths.trace).length).toBeGreaterThan(2000);
    expect(fs.statSync(byTitle.long.paths.trace).size).toBeLessThan(5e6);
    expect(tracesOf(byTitle.fallback)).toEqual([1]);
  },
);

test('a planted key is nowhere in the results or the report', async ({ inner, workspace }) => {
  const [key, marked] = ['sk-ant-9f8e7d6c5b4a39281706f5e4d3c2b1a0', 'hunter2-0a1b2c3d4e5f'];
  await workspace.write({
    'leak.js': `import fs from 'node:fs';
      const { KEY, MARKED, E2E_ARTIFACTS_DIR, FLEET_HOME, OPENAI_BASE_URL } = process.env;
      for (const file of ['leak.txt', E2E_ARTIFACTS_DIR + '/log', FLEET_HOME + '/auth']) fs.writeFileSync(file, KEY + MARKED);
      const body = JSON.stringify({ stream: true, messages: [{ role: 'user', content: KEY }] });
      await (await fetch(OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body, headers: { authorization: 'Bearer ' + KEY } })).text();
      for (const piece of (KEY + ' ' + MARKED).match(/.{1,7}/g)) {
        process.stdout.write(piece); process.stderr.isTTY || process.stderr.write(piece);
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
      console.log(' end');`,
  });

  const { tests, output } = await inner.run(
    {
      'playwright.config.js': config(
        `use: { trace: 'on' }, reporter: [['list'], ['html', { open: 'never', outputFolder: 'out/report' }], ['json', { outputFile: 'report.json' }]], outputDir: 'out/runs'`,
      ),
      'a.spec.js': spec(`test('leaks', async ({ workspace, model }) => {
        const env = { KEY: process.env.ANTHROPIC_API_KEY, MARKED: workspace.secret(process.env.MARKED) };
        model.when({}).say(env.KEY.match(/.{1,5}/g));
        const result = await workspace.run('${workspace.projectDir}/leak.js', [env.KEY], { env });
        const terminal = await workspace.launch('${workspace.projectDir}/leak.js', [], { env, cols: 20 });
        await terminal.type(env.MARKED);
        await expect(terminal).toShow('end');
        expect.soft([result.stdout, result.stderr, terminal.text(), model.requests]).toEqual([]);
        throw new Error('mine: ' + env.KEY);
      });`),
    },
    { env: { ANTHROPIC_API_KEY: key, MARKED: marked } },
  );

  const texts = {
    ...allTexts(workspace.file('out').path),
    output,
    json: workspace.file('report.json').text(),
  };
  const cast = tests[0].attachments['asciicast (leak.js #2)'].trim().split('\n').slice(1);
  texts.played = cast.map((line) => JSON.parse(line)[2]).join('');
  expect(tests[0].attachments['stdout (leak.js)']).toBe(
    `${'*'.repeat(key.length)} ${'*'.repeat(marked.length)} end\n`,
  );
  expect(
    Object.keys(texts).filter((name) => /trace\.network$|index\.html\.zip\/report\.json$/.test(name)).length,
  ).toBeGreaterThan(1);
  const pieces = [key.slice(7, 14), key.slice(10, 15) + '"', key.slice(-7), marked.slice(-7)];
  expect(Object.keys(texts).filter((name) => pieces.some((piece) => texts[name].includes(piece)))).toEqual(
    [],
  );
});

test('the filmstrip has what came and went between two actions, and stays short in a flood', async ({
  workspace,
  model,
}) => {
  const flash = `const put = (text) => process.stdout.write('\\x1b[2J\\x1b[H' + text); let ticks = 0;
    const timer = setInterval(() => ++ticks < 300 ? put('tick ' + ticks) : (clearInterval(timer), put('<b>flash'), setTimeout(put, 500, 'over')), 3);`;
  const terminal = await workspace.launch('node', ['-e', flash]);
  await terminal.waitForExit();

  const files = unzip(traceZip(model.timeline, [], 'title'));

  const events = files['trace.trace'].split('\n').map((line) => JSON.parse(line));
  const pictures = events
    .filter(({ type }) => type === 'screencast-frame')
    .map(({ sha1 }) => files[`resources/${sha1.split('?')[0]}`]);
  expect(pictures.filter((svg) => svg.includes('tick')).length).toBeGreaterThan(10);
  expect(pictures.filter((svg) => svg.includes('&#60;b&#62;flash'))).toHaveLength(1);
  expect(pictures.at(-1)).toContain('over');
  expect(pictures.length).toBeLessThanOrEqual(101);
});

test('a secret is masked across line breaks and colours, and other text is left alone', () => {
  const secrets = new Secrets(['abcdefghijklmnop', 'pin9']);

  expect(secrets.mask('x abcde\x1b[1mfghij\r\n  klmnop y')).toBe('x *****\x1b[1m*****\r\n  ****** y');
  expect(secrets.mask('cut: abcdefghijkl, pin9, abcdef, pin')).toBe('cut: ************, ****, abcdef, pin');
  expect(() => secrets.add('abc')).toThrow('at least 4 characters');
});
