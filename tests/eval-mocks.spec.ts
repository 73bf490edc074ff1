import fs from 'node:fs';
import path from 'node:path';
import { mergeTests } from '@playwright/test';
import { expect, tool } from 'fleetwright';
import { StandIns } from '../helpers/evals/stand-ins.js';
import { ANY, caseOf, faultsOf, json, planOf, test as reading } from './support/eval-files.js';
import { test as running } from './support/evals.js';
import { repo } from './support/inline-project.js';

const test = mergeTests(running, reading);

const server = (mark) => ({ command: 'sh', args: ['-c', `echo started > ${mark}`] });
const CALLS = { type: 'regex', target: 'mock_calls', pattern: '.' };

test('a mock answers from its file, the case before the suite, and refuses a wrong input', async ({
  read,
}) => {
  const { a } = await read({
    'evals/a/case.yaml': caseOf([ANY]),
    'evals/a/mocks/desk/find.md': '{{input.who.name}} {{input.none}}{{file:fixtures/{input.id}.txt}}',
    'evals/a/mocks/desk/fixtures/7.txt': 'is {{input.id}}',
    'evals/a/secret.txt': 'the grader',
    'evals/mocks/desk/find.md': 'From the suite.',
    'evals/mocks/desk/close.md':
      '---\nerror: true\nexpect: { id: number, as.state: [done, 2], key: /^k-\\d+$/i }\n---\nLocked.',
    'evals/mocks/desk/_tools.json': json({ tools: [{ name: 'find', description: 'Finds one.' }] }),
  });
  const [desk] = planOf(a, 'claude').standIns;
  const call = (name, input) => {
    const standIns = new StandIns(a.suite.folder);
    standIns.answer(
      desk,
      desk.tools.find((one) => one.name === name),
      input,
    );
    return { ...JSON.parse(standIns.log), refusal: standIns.refusal?.reason };
  };
  const sound = { id: 1, as: { state: 'done' }, key: 'K-12' };

  expect(desk.tools).toMatchObject([{ name: 'close' }, { name: 'find', description: 'Finds one.' }]);
  expect(call('find', { id: 7, who: { name: '{{input.id}}' } })).toMatchObject({
    tool: 'mcp__desk__find',
    output: '{{input.id}} is {{input.id}}',
    verdict: 'ok',
  });
  expect(call('find', { id: '../../../secret' })).toMatchObject({
    output: expect.stringMatching(/^There is no fixture/),
    isError: true,
  });
  expect(call('close', sound)).toMatchObject({ output: 'Locked.', isError: true, refusal: undefined });
  expect(
    [{ id: '1' }, { as: {} }, { key: 'k-' }].map((wrong) => call('close', { ...sound, ...wrong }).refusal),
  ).toEqual([
    '"id" must be of the type number, but it is "1"',
    '"as.state" must be done or 2, but it is missing',
    '"key" must be like /^k-\\d+$/i, but it is "k-"',
  ]);
});

test('a wrong mock breaks its case, with its line', async ({ read }) => {
  const mocks = [
    ['t.md', '---\nerror: true\nexpects: {}\n---'],
    ['t.md', '---\nexpect:\n  id: /(/\n---'],
    ['a b.md', ''],
    ['_server.md', 'Fixed.'],
    ['_tools.json', '{}'],
  ];
  const files = mocks.flatMap(([name, text], at) => [
    [`evals/${at}/case.yaml`, caseOf([ANY])],
    [`evals/${at}/mocks/s/${name}`, text],
  ]);

  expect(faultsOf(await read(Object.fromEntries(files)))).toEqual(
    [
      't.md:3: the key "expects" is unknown',
      't.md:3: Invalid regular expression',
      '"a b" can name no server and no tool',
      '_server.md:1: it needs "type: agent"',
      '_tools.json:1: "tools" must be a list',
    ].map((start) => expect.stringContaining(start)),
  );
});

test("mock_calls is compared only where a mock is not the plugin's own server", async ({ read }) => {
  const evals = await read({
    '.mcp.json': json({ mcpServers: { desk: server('x') } }),
    'evals/own/case.yaml': caseOf([ANY, CALLS, { ...CALLS, arm: 'both' }]),
    'evals/own/mocks/plugin_p_desk/find.md': '',
    'evals/foreign/case.yaml': caseOf([ANY, CALLS]),
    'evals/foreign/mocks/mail/send.md': '',
    'evals/none/case.yaml': caseOf([ANY, CALLS]),
  });

  const scored = (name) => planOf(evals[name], 'claude').graders.map(({ isScored }) => isScored);
  expect(['own', 'foreign', 'none'].map(scored)).toEqual([[true, false, true], [true, true], [true]]);
  expect(planOf(evals.none, 'claude').skipped).toMatchObject([
    { reason: expect.stringContaining('no mocks/') },
  ]);
});

test('a case with mocks is skipped on a release that has no MCP client', async ({ fleetwright, read }) => {
  await read({ 'evals/a/case.yaml': caseOf([ANY]), 'evals/mocks/desk/find.md': '' });

  const { stdout } = await fleetwright(['eval', '--agents=pi@0.73.1', '--json'], {
    E2E_PI_BIN: path.join(repo, 'node_modules/.bin/pi'),
  });

  expect(JSON.parse(stdout).cases).toMatchObject([
    { status: 'skipped', reason: expect.stringContaining('no MCP client') },
  ]);
});

test(
  'mocks stand in for the servers of a plugin',
  { tag: '@slow' },
  async ({ fleetwright, upstream, workspace }) => {
    test.slow();
    const used = { type: 'tool_used', tool: 'mcp__plugin_kit_desk__find', input_match: '"id":7' };
    const noStart = (name) => ({
      type: 'regex',
      target: { source: 'file', path: 'seen' },
      pattern: name,
      match: 'not_contains',
    });
    const calls = { ...CALLS, pattern: '^{"tool":"mcp__plugin_kit_desk__find","input":{"id":7},' };
    const inline = { name: 'kit', mcpServers: { inline: server('inline-mark') } };
    await workspace.write({
      'kit/.claude-plugin/plugin.json': json(inline),
      'kit/.mcp.json': json({ mcpServers: { desk: server('desk-mark') } }),
      'kit/skills/greet/SKILL.md': '---\nname: greet\ndescription: Asks the desk.\n---\nAsk.',
      'kit/evals/mocks/desk/find.md': '---\nexpect: { id: number }\n---\nTicket {{input.id}} is open.',
      'kit/evals/mocks/inline/other.md': 'Nothing.',
      'kit/evals/right/case.yaml': caseOf([used, calls, noStart('-mark')], {
        execution: { prompt: 'find 7' },
      }),
      'kit/evals/wrong/case.yaml': caseOf([ANY], { execution: { prompt: 'find seven' } }),
    });
    const { model, env, stop } = await upstream('claude');
    const look = tool.shell('grep -rs "[-]mark" .. --include="*.json" > seen; ls >> seen');
    const hasSkill = 'Asks the desk';
    model
      .when({ user: 'find 7', text: hasSkill })
      .call(tool.mcp('desk', 'find', { id: 7 }))
      .call(look)
      .say('Done.');
    model.when({ user: 'find seven', text: hasSkill }).call(tool.mcp('desk', 'find', { id: 'seven' }));
    model.when({}).say('I have no desk.');
    const args = ['eval', 'kit', '--agents=claude', '--runs=1', '--json', '--report=report'];

    const recorded = await fleetwright(args, env);
    await stop();
    const replayed = await fleetwright([...args, '--case=right'], { E2E_LLM: 'replay' });

    const [right, wrong] = JSON.parse(recorded.stdout).cases;
    expect(right).toMatchObject({ status: 'passed', reason: '', without: { mean: { score: 0 } } });
    expect(right.with.runs[0].graders.map(({ passed }) => passed)).toEqual([true, true, true]);
    await expect(model).toHaveReceived({ toolResult: 'Ticket 7 is open.' });
    expect(wrong).toMatchObject({ status: 'failed', with: { runs: [{ score: 0, endedBy: 'mock' }] } });
    expect(wrong.reason).toContain('mocks/desk/find.md: "id" must be of the type number');
    expect(JSON.parse(replayed.stdout).cases).toEqual([right]);
    expect(fs.readFileSync(workspace.file('kit/.mcp.json').path, 'utf8')).toContain('desk-mark');
  },
);
