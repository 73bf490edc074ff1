import fs from 'node:fs';
import path from 'node:path';
import { defineProvider, expect, providers, providerScenarios } from 'fleetwright';
import { Agent } from '../helpers/agent/agent.js';
import { init } from '../helpers/init/init.js';
import { locateCli } from '../helpers/providers/locate.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { choose, commandFile, enter, made, startCodegen } from './support/codegen.js';
import { config, FROM_GIT, playwrightEnv, test } from './support/inline-project.js';
import { expectRestored } from './support/person.js';
import { ASK, failure, takeDoubts } from './support/programs.js';
import { on } from './support/providers.js';

const CLI = {
  command: 'acme',
  install: 'make',
  headless: (prompt) => [prompt],
  ready: /Ready/,
  interrupt: ['Escape'],
  quit: '/exit',
};
const connect = ({ url, key }) => ({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key } });
const acme = (cli, more) =>
  defineProvider({ name: 'acme', protocol: 'openai-chat', connect, cli: { ...CLI, ...cli }, ...more });

/** Answers its last argument, or each line that is typed. */
const BUILD = `${ASK}
  const answer = async (text) => console.log((await (await ask(text)).json()).choices[0].message.content);
  if (process.argv.length > 2) await answer(process.argv.at(-1));
  else { process.stdin.on('data', (line) => String(line).startsWith('/exit') ? process.exit() : answer(String(line).trim())); console.log('Ready > '); }`;

test('the build comes before a release on PATH, and one that is missing is an error', async ({
  workspace,
}) => {
  await workspace.write({ 'dist/acme.js': '', 'global/acme': '', 'src/cli.ts': '' });
  fs.chmodSync(workspace.file('global/acme').path, 0o755);
  const dir = workspace.projectDir;
  const locate = (provider, program, env) => {
    const { file, args = [] } = locateCli(
      provider,
      dir,
      readRunSettings({ PATH: path.join(dir, 'global'), ...env }),
      program,
    );
    return [file, ...args].join(' ').replaceAll(`${dir}/`, '');
  };

  expect(locate(acme(), { name: 'acme', command: 'dist/acme.js' })).toBe('dist/acme.js');
  expect(locate(acme(), { command: 'dist/acme.js' })).toBe('dist/acme.js');
  expect(locate(acme(), { name: 'acme', command: 'runner', args: ['src/cli.ts'] })).toBe('runner src/cli.ts');
  expect(locate(acme({ command: './dist/acme.js' }))).toBe('dist/acme.js');
  expect(locate(acme(), { name: 'other', command: 'dist/acme.js' })).toBe('global/acme');
  expect(locate(acme(), { command: 'acme', args: ['--json'] })).toBe('global/acme');
  expect(locate(acme(), { command: 'dist/acme.js' }, { E2E_ACME_BIN: `${dir}/src/cli.ts` })).toBe(
    'src/cli.ts',
  );
  expect(() => locate(acme(), { name: 'acme', command: 'out/acme.js' })).toThrow('is not built');
  expect(() => locate(acme({ command: 'out/acme' }))).toThrow(/is not built.*Run `make`/);
});

test(
  "init's provider runs the build; a gap skips, and a wrong field is shown in the user's file",
  { tag: '@slow' },
  async ({ inner, workspace }) => {
    await workspace.write({
      'package.json': '{ "type": "module", "bin": { "acme": "cli.js" } }',
      'cli.js': BUILD,
    });
    fs.rmSync(workspace.file('playwright.config.js').path);
    await init(workspace.projectDir, { from: FROM_GIT, provider: true });
    const provider = workspace
      .file('e2e/provider.ts')
      .text()
      .replace("quit: '/exit'", "quit: '/exit',\n    instructionsFile: 'ACME.md'");

    const { byTitle } = await inner.run(
      { 'e2e/provider.ts': provider },
      {
        args: ['--reporter=json', '--grep=answers a prompt|quits|instruction|sub-agent|MCP|image'],
        env: { PLAYWRIGHT_JSON_OUTPUT_FILE: 'report.json' },
      },
    );

    const build = workspace.file('cli.js').path;
    expect(byTitle['answers a prompt headless']).toMatchObject({
      status: 'passed',
      annotations: { program: build },
    });
    expect(byTitle['quits cleanly'].status).toBe('passed');
    expect(byTitle['a sub-agent does a task and reports back'].annotations.skip).toBe(
      'the provider acme has no tools.subagent',
    );
    expect(byTitle['an attached image reaches the model'].annotations.skip).toContain('cli.attach');
    const { error } = byTitle['an instruction file reaches the model'];
    expect(error).toContain('Set or correct cli.instructionsFile in the provider acme.');
    expect(error).toMatch(/> +\d+ \| +instructionsFile: 'ACME.md'[^]*provider\.ts:\d+/);
    const doctor = await workspace.run(await commandFile(), ['doctor'], { env: playwrightEnv(workspace) });
    expect(doctor.stdout.replace(/ +/g, ' ')).toContain(`ok acme CLI ${build} is ready to start`);
  },
);

for (const [args, launch] of [
  [['--agent', 'acme'], 'agent.launch()'],
  [[], 'cli.launch()'],
]) {
  test(
    `codegen takes the config's provider and program, for ${launch}`,
    { tag: '@slow' },
    async ({ inner, workspace }) => {
      const provider = `{ name: 'acme', protocol: 'openai-chat', connect: ${connect}, cli: { command: 'acme', ready: /Ready/ } }`;
      await workspace.write({
        'cli.js': BUILD,
        'playwright.config.js': config(
          `use: { program: { name: 'acme', command: 'cli.js' } }, projects: providerProjects([${provider}])`,
        ),
      });
      const terminal = await startCodegen(workspace, args, playwrightEnv(workspace));
      await expect(terminal).toShow('Ready');

      await enter(terminal, 'hello');
      await expect(terminal).toShow('stock reply 1');
      await choose(terminal, 'q');

      await expectRestored(terminal, 0);
      expect(made(workspace)).toContain(launch);
      expect((await inner.run({}, { env: { PW_DISABLE_TS_ESM: undefined } })).tests).toMatchObject([
        { status: 'passed' },
      ]);
    },
  );
}

const onProvider = on(
  acme({
    command: process.execPath,
    interactive: [
      '-e',
      "process.stdin.setRawMode(true).on('data', (keys) => console.log(String(keys).trim())); console.log('Ready')",
    ],
  }),
);

function shortAfterAPrompt(ms) {
  return this.programs[0]?.prompts.length ? 100 : ms;
}

onProvider.describe(() => {
  onProvider.use({ strict: false });

  onProvider(
    'a scenario whose prompt never arrives blames the Enter',
    async ({ agent, model, workspace }, testInfo) => {
      const { run } = providerScenarios().find(({ name }) => name.startsWith('an interrupt'));
      model.timeline.patience = shortAfterAPrompt;

      const message = await failure(run({ agent, model, workspace }, testInfo));

      expect(message).toMatch(
        /^A prompt was submitted, and the model got no request. Set or correct cli.enterDelayMs/,
      );
    },
  );
});

const looping = (more) => on(acme({ command: process.execPath, headless: () => ['loop.mjs'] }, more));
const LOOP = `${ASK} let turns = 0;
  while (turns++ < 70) { const response = await ask('go'); if (!response.ok || (await response.json()).choices[0].message.tool_calls) break; }`;

for (const [name, more, end, requests, problems] of [
  ['is stopped with a hint', {}, () => {}, 51, [expect.stringContaining('`tools.finish`')]],
  ['goes on under forever()', {}, (rule) => rule.forever(), 70, []],
  [
    'ends with tools.finish',
    { tools: { finish: (text) => ({ name: 'done', input: { text } }) } },
    () => {},
    1,
    [],
  ],
]) {
  const onProvider = looping(more);

  onProvider(`a CLI that asks again and again ${name}`, async ({ agent, model, workspace }) => {
    await workspace.write({
      'loop.mjs': LOOP.replace("ask('go')", "ask('go', [{ function: { name: 'done' } }])"),
    });
    end(model.when('go').say('Done.'));

    await agent.ask('go');

    expect(model.requests).toHaveLength(requests);
    expect(model.timeline.problems.splice(0).map(({ message }) => message)).toEqual(problems);
  });
}

test('a server that connect does not look at, or a field that is left out, skips the test', async ({
  _scenario,
  mcp,
}) => {
  const provider = acme({
    command: process.execPath,
    ready: undefined,
    resume: () => ({ lacks: 'only in a terminal' }),
  });
  const skips = [];
  const { home, timeline, workspace } = _scenario;
  const parts = {
    launcher: home.launcher(),
    installed: { file: process.execPath },
    name: 'acme',
    folders: workspace,
  };
  const agent = new Agent({ ...parts, provider, timeline, skip: (reason) => skips.push(reason) });
  await mcp.serve('box', { tools: {}, transport: 'http' });

  await failure(agent.ask('hi'));
  await failure(agent.launch());
  await failure(agent.ask('hi', { resume: true }));

  expect(skips).toEqual([
    'the provider acme does not use extensions.mcpUrls in its connect',
    'the provider acme has no cli.ready',
    'only in a terminal',
  ]);
});

{
  const onProvider = on(
    acme(
      { command: 'sh', headless: () => ['-c', 'echo {} | sh ~/hook.sh'] },
      {
        hooks: {
          events: { prompt: ['onPrompt'] },
          files: (_scripts, _folders, commands) => ({ 'hook.sh': commands.prompt }),
        },
      },
    ),
  );

  onProvider(
    'the command that hooks.files is given blocks, and notes the run',
    async ({ agent, workspace }) => {
      await workspace.write({ 'no.mjs': 'console.error("Not now."); process.exit(2);' });
      agent.configure({ hooks: { prompt: 'no.mjs' } });

      expect(await agent.ask('hi')).toMatchObject({ exitCode: 2, stderr: 'Not now.\n' });
      await expect(agent).toHaveRunHook({ event: 'prompt', exitCode: 2 });
    },
  );
}

const onPi = on('pi');

onPi('a misspelt feature is a doubt or an error, and one of your own is neither', ({ agent, model }) => {
  acme({}, { lacks: { voice: 'it is mute' } });

  agent.requires('voice');
  agent.requires('subagent');

  expect(takeDoubts(model)).toEqual([expect.stringContaining('did you mean "subagents"?')]);
  expect(() => defineProvider({ ...providers.pi, lacks: { hook: 'none' } })).toThrow('did you mean "hooks"?');
});
