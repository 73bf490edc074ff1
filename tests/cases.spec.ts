import path from 'node:path';
import { expect, tool } from 'fleetwright';
import { checkFor } from '../helpers/markdown/checks.js';
import { parseCase } from '../helpers/markdown/parse.js';
import { Secrets } from '../helpers/text/secrets.js';
import { config, repo, spec, test } from './support/inline-project.js';
import { cloud } from './support/live.js';

const FENCE = '```';

const UNTIDY = `\uFEFF---
owner: nobody
---
# TEST: untidy

## SET-UP

${FENCE}bash
# Test: not a title
## Action
${FENCE}

Action
------

Do it.

### In detail

Twice.

${FENCE}model
- say: ok
${FENCE}

## Notes

- not a condition

## expected:

* First (PASS/FAIL)
* The log:
    1. has a
       header
    2. [ ] Exit code is 0
`.replaceAll('\n', '\r\n');

test('an untidy file is ordinary', async ({ workspace }) => {
  await workspace.write({ 'untidy.md': UNTIDY, 'newer.md': '---\nfleetwright: 2\n---\n# Test: newer' });

  expect(() => parseCase(workspace.file('newer.md').path)).toThrow('version 2, and this fleetwright reads 1');
  expect(parseCase(workspace.file('untidy.md').path)).toMatchObject({
    setup: [{ text: '# Test: not a title\n## Action', line: 8 }],
    prompt: 'Do it.\n\n### In detail\n\nTwice.',
    scripts: [{ text: '- say: ok' }],
    expected: [
      { text: 'First', line: 32 },
      { text: 'has a header', line: 34, context: 'The log:' },
      { text: 'Exit code is 0', line: 36 },
    ],
    cleanup: [],
  });
});

test('each checked form passes and fails', async ({ workspace }) => {
  await workspace.write({ 'a.txt': 'one\r\ntwo\r\none\r\n' });
  const exchange = {
    role: 'user',
    text: 'task',
    toolCalls: [{ id: '1', name: 'look' }],
    toolResults: [{ callId: '1', text: 'seen' }],
  };
  await workspace.write({ 'cr\u00e8me.txt': 'cr\u00e8me', 'wide.txt': Buffer.from('\ufeffone', 'utf16le') });
  await workspace.run('mkfifo', ['pipe']);
  const requests = [{ tools: ['look', 'idle'], messages: [exchange] }];
  const outcome = {
    workspace,
    result: { exitCode: 3, stdout: 'out', stderr: '' },
    requests,
    real: { output: 'out', requests },
    secrets: new Secrets(),
    values: { seen: /s(\w+)/g },
  };
  const verdicts = {
    'File `a.txt` exists.': true,
    'The file `a.txt` does not exist': false,
    'File `a.txt` contains `one` 2 times': true,
    'File `a.txt` contains `one` at most 1 time': false,
    'File `a.txt` contains `two` before `one`': true,
    'File `a.txt` contains `two` before `one` before `two`': false,
    'File `a.txt` matches `/^TWO$/i`': true,
    'File `a.txt` contains `t.o`': false,
    'File `b.txt` lacks `x`': false,
    'Output does not contain `error`': true,
    'Output contains `out` and `error`': false,
    'A tool result contains `seen`': true,
    'The `other` result lacks `seen`': false,
    'Tool `look` is called 1 time': true,
    'Tools offered for `task` lack `look`': false,
    'Exit code is 0': false,
    'Exit code is not 0': true,
    '**Exit code** _is_ __3__': true,
    'File "a.txt" contains “one” and ‘two’': true,
    "File 'a.txt' lacks 'one'": false,
    'File **`a.txt`** lacks "`one`"': false,
    'File `a.txt` does not match `/o\\w+/g`': false,
    'File `cre\u0300me.txt` contains `cre\u0300me`': true,
    'File `cre\u0300me.txt` does not exist': false,
    'File `wide.txt` lacks `one`': false,
    'File `pipe` lacks `one`': false,
    'Tool `idle` is called 0 times': true,
    'Tool `Look` is called 0 times': false,
    'Tool results contain `{{seen}}` and `s{{seen}}`': true,
    'File `a.txt` exists and is lovely': undefined,
  };

  const actual = Object.keys(verdicts).map((bullet) => [bullet, checkFor(bullet)?.(outcome).passed]);

  expect(Object.fromEntries(actual)).toStrictEqual(verdicts);
});

test('a bullet sees the real text of a secret, and its reason does not show it', async ({ workspace }) => {
  const secret = 'key-9f27c1d05e6b';
  const secrets = new Secrets([secret]);
  await workspace.write({ 'a.txt': secret });
  const message = { role: 'user', text: `task ${secret}`, toolCalls: [], toolResults: [{ text: secret }] };
  const real = { output: secret, requests: [{ system: '', messages: [message] }] };
  const { output: stdout, requests } = secrets.maskAll(real);
  const values = { piece: /key-(\w{6})/ };
  const outcome = { workspace, result: { stdout, stderr: '' }, requests, real, secrets, values };

  for (const subject of ['File `a.txt`', 'Output', 'Tool results', 'Model input for `task`']) {
    for (const claim of [
      `lacks \`${secret}\``,
      'lacks `{{piece}}`',
      'does not match `key-\\w+`',
      'lacks `****`',
    ]) {
      const { passed, reason } = checkFor(`${subject} ${claim}`)(outcome);
      expect(passed, `${subject} ${claim}`).toBe(false);
      expect(reason).not.toContain('9f27c1');
    }
  }
});

const caseOf = (name, expected, rest = '') => ({
  [`cases/${name}.md`]: `# Test: ${name}\n\n## Action\n\nMake a file.\n\n## Expected\n\n${expected}\n\n${rest}`,
});
const PROJECT = {
  'playwright.config.js': config(`workers: 2, fullyParallel: true, projects: providerProjects(['claude'])`),
  'a.spec.js': spec(
    `import { markdownCases } from 'fleetwright';\nfor (const c of markdownCases('cases')) test(c.name, c.run);`,
  ),
};

test('cases pass, fail, skip and break one by one, and the report has them all', async ({
  inner,
  workspace,
}) => {
  test.slow();
  const script = `${FENCE}values\nword: /made (\\w+)/\n${FENCE}\n${FENCE}model\n- shell: echo made $((6*7))\n- shell: touch {{word}}.txt\n- say: ok\n${FENCE}\n`;
  const cleanup = `## Cleanup\n${FENCE}sh\ntouch '${workspace.projectDir}/cleaned'\n${FENCE}`;

  const { tests, byTitle } = await inner.run({
    ...PROJECT,
    ...caseOf('a-good', '- File `42.txt` exists', script),
    ...caseOf('b-bad', '- File `43.txt` exists\n- Exit code is 0', script + cleanup),
    ...caseOf('c-prose', '- It looks fine\n- Exit code 0'),
    ...caseOf('d-empty', 'None.'),
    'cases/e-renamed.md': '\n#\u00a0Test: other\n## Action\nGo.\n## Expected\n- Exit code is 0',
    'cases/README.md': '# About these cases',
  });

  expect(tests.map(({ status }) => status)).toEqual(['passed', 'failed', 'skipped', 'failed', 'skipped']);
  expect(byTitle['b-bad'].error).toContain('cases/b-bad.md:9: File `43.txt` exists\n  43.txt does not exist');
  expect(byTitle['c-prose'].annotations.skip).toContain('c-prose.md:9 is prose');
  expect(byTitle['d-empty'].error).toContain('cases/d-empty.md:7: there are no conditions');
  expect(byTitle['e-renamed'].annotations.skip).toContain('e-renamed.md has no model block');
  expect(parseCase(workspace.file('cases/e-renamed.md').path).doubts).toEqual([
    { line: 2, text: expect.stringContaining('the title is "Test: other"') },
  ]);
  await expect(workspace.file('cleaned')).toExist();
  const report = JSON.parse(workspace.file('test-results/e2e-results.json').text());
  expect(report.summary).toEqual({ total: 5, passed: 1, failed: 2, skipped: 2 });
  expect(report.tests[1].conditions.map(({ passed }) => passed)).toEqual([false, true]);
  await expect(workspace.file('test-results/e2e-progress.log')).toHaveContent(
    /RUNNING b-bad\n[\s\S]*FAIL b-bad\n/,
  );
});

test(
  'a doubt fails a case in the report too, and so do a crash and a leak',
  { tag: '@slow' },
  async ({ inner, workspace }) => {
    const running = (command) => `${FENCE}model\n- shell: ${command}\n- say: ok\n${FENCE}`;
    const secret = 'key-9f27c1d05e6b';

    const { byTitle, output } = await inner.run(
      {
        'a.spec.js': spec(`import { defineProvider, markdownCases } from 'fleetwright';
        const provider = defineProvider({
          name: 'mini',
          protocol: 'openai-chat',
          connect: ({ url, key }) => ({ env: { OPENAI_BASE_URL: url + '/v1', OPENAI_API_KEY: key } }),
          tools: { shell: (command) => ({ name: 'run', input: { command } }) },
          cli: { command: 'mini', headless: (prompt) => [prompt] },
        });
        test.use({ provider, secrets: ['${secret}'] });
        for (const c of markdownCases('cases', { env: { KEY: '${secret}' } })) test(c.name, c.run);
        for (const c of markdownCases('more', { arg: [] })) test(c.name, c.run);`),
        ...caseOf('sound', '- Exit code is 0', running('echo a')),
        ...caseOf('remark', '- Exit code is 0\n\nIt is quick.', running('echo a')),
        ...caseOf('crash', '- Exit code is not 0', running('kill -KILL $PPID')),
        ...caseOf('leak', '- Output does not match `key-\\w+`', running('echo $KEY')),
        ...caseOf('near-miss', '- It is polite\n- Exit code 0', running('echo a')),
        'more/idle.md': '# Test: idle\n## Action\nExit at once.\n## Expected\n- File `a` does not exist',
      },
      { env: { E2E_MINI_BIN: path.join(repo, 'tests/support/mini-agent.js') } },
    );

    const text = workspace.file('test-results/e2e-results.json').text();
    const report = JSON.parse(text);
    expect(report.summary).toEqual({ total: 6, passed: 1, failed: 5, skipped: 0 });
    expect(report.tests.find(({ name }) => name === 'remark').reason).toContain(
      "cases/remark.md:11: 'It is quick.'",
    );
    expect(
      workspace
        .file('test-results/e2e-progress.log')
        .text()
        .match(/PASS .*/g),
    ).toEqual(['PASS sound']);
    expect(byTitle['crash'].error).toContain('there is no exit code: the agent was ended by SIGKILL');
    expect(byTitle['leak'].error).toContain('cases/leak.md:9');
    expect(byTitle['near-miss'].error).toContain(
      "cases/near-miss.md:10: 'Exit code 0' is close to a checked form",
    );
    expect(byTitle['idle'].error).toMatch(
      /option "arg" .* is unknown.*"args"[\s\S]*idle.md:2: The agent ended without calling/,
    );
    expect(text + output).not.toContain(secret);
  },
);

test('a case that cannot reach its model is in the report as skipped', async ({ inner, workspace }) => {
  await inner.run(
    { ...PROJECT, ...caseOf('keyless', '- Exit code is 0') },
    { env: { E2E_LLM: 'cloud', E2E_PROVIDER: 'anthropic' } },
  );

  await expect(workspace.file('test-results/e2e-progress.log')).toHaveContent('SKIP keyless\n');
  expect(JSON.parse(workspace.file('test-results/e2e-results.json').text())).toMatchObject({
    tests: [{ name: 'keyless', passed: false, skipped: true, reason: 'ANTHROPIC_API_KEY is not set.' }],
    summary: { total: 1, passed: 0, failed: 0, skipped: 1 },
  });
});

test('the judge is believed only with a quote that is there', async ({ inner, model, workspace }) => {
  const verdict = (quote) => `Sure:\n${JSON.stringify({ passed: true, quote, reason: 'It says so.' })}`;
  model.when({ user: 'Condition: honest' }).say(verdict('the answer is 42'));
  model.when({ user: 'Condition: invented' }).say(verdict('all tests passed'));
  model.when({ user: 'Condition: echoed' }).say(verdict('Make a file.'));
  model.when({ user: 'Condition: silent' }).say('');
  model
    .when({ user: 'Make a file' })
    .call(tool.named('Bash', { command: 'echo the answer is $((6*7))' }))
    .say('ok');

  const { tests } = await inner.run(
    { ...PROJECT, ...caseOf('prose', '- honest\n- invented\n- echoed\n- silent') },
    { env: cloud('anthropic', model.url) },
  );

  expect(tests[0].status).toBe('failed');
  expect(JSON.parse(workspace.file('test-results/e2e-results.json').text()).tests[0].conditions).toEqual([
    {
      description: 'honest',
      passed: true,
      modelJudged: true,
      reason: "It says so. Evidence: 'the answer is 42'",
    },
    {
      description: 'invented',
      passed: false,
      modelJudged: true,
      reason: expect.stringContaining('not in the evidence'),
    },
    {
      description: 'echoed',
      passed: false,
      modelJudged: true,
      reason: expect.stringContaining('is from the prompt'),
    },
    {
      description: 'silent',
      passed: false,
      modelJudged: true,
      reason: expect.stringContaining('no verdict'),
    },
  ]);
});
