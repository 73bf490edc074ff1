// The files of the Playwright project that `init` writes.
import type { Bin } from './toolchain.js';

function commandOf({ file, windows }: Bin): string {
  const choice = windows ? `process.platform === 'win32' ? ${JSON.stringify(windows.file)} : ` : '';
  return choice + JSON.stringify(file);
}

/** The Playwright config, with a project for each of `agents`, and for the program's own provider if it has one. */
export function configFile(
  bin: Bin | undefined,
  testDir: string,
  agents: string[],
  hasProvider: boolean,
): string {
  const listed = [...(hasProvider ? ['provider'] : []), ...agents.map((name) => `'${name}'`)];
  const note = agents.length ? '\n  // A test that uses `agent` is skipped until that CLI is installed.' : '';
  const projects = listed.length ? `${note}\n  projects: providerProjects([${listed.join(', ')}]),` : '';
  const use = bin
    ? `use: {
    program: { name: ${JSON.stringify(bin.name)}, command: ${commandOf(bin)} },
    trace: 'retain-on-failure',
    network: 'block',
  },`
    : `use: { trace: 'retain-on-failure', network: 'block' },`;
  return `import { defineConfig } from '@playwright/test';
import { type FleetwrightOptions${projects && ', providerProjects'} } from 'fleetwright';
${hasProvider ? `import { provider } from './${testDir}/provider.js';\n` : ''}
export default defineConfig<FleetwrightOptions>({
  testDir: '${testDir}',
  // Playwright empties this folder.
  outputDir: 'test-results/${testDir}',
  fullyParallel: true,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  // Without the platform's name, so that a snapshot from a Mac is found on Linux.
  snapshotPathTemplate: '{testDir}/{testFilePath}-snapshots/{arg}{-projectName}{ext}',
  reporter: [[process.env.GITHUB_ACTIONS ? 'github' : 'list'], ['html', { open: 'never' }], ['fleetwright/reporter']],
  ${use}${projects}
});
`;
}

export const PROGRAM_TEST = `import { expect, test } from 'fleetwright';

test('shows its help', async ({ cli, model }) => {
  // The official SDKs are pointed at this script, so no key is needed and no token is spent.
  model.when({}, { optional: true }).say('Hello from the script.');

  const { exitCode, stdout, stderr } = await cli.run(['--help']);

  expect(exitCode, stdout + stderr).toBe(0);
  expect(stdout + stderr).toMatch(/\\S/);
  expect(stderr).not.toMatch(/^\\s+at .+:\\d+:\\d+/m);
});
`;

/** A provider whose CLI is the config's program. What is commented out makes its scenarios skip. */
export function providerFile({ name }: Bin): string {
  return `import { defineProvider } from 'fleetwright';

// Fill this in until provider.spec.ts passes. A failure names the field to correct, and a skip the one to add.
export const provider = defineProvider({
  name: '${name.replace(/\.\w+$/, '').replace(/[^\w-]/g, '-')}',
  // Or 'anthropic', 'openai-responses' or 'gemini'.
  protocol: 'openai-chat',
  // The variables, and under \`files\` the files in the home, that lead it to the scripted model.
  connect: ({ url, key }) => ({ env: { OPENAI_BASE_URL: url + '/v1', OPENAI_API_KEY: key } }),
  tools: {
    // shell: (command) => ({ name: 'run', input: { command } }),
    // read: (path) => ({ name: 'read_file', input: { path } }),
    // write: (path, text) => ({ name: 'write_file', input: { path, text } }),
    // failure: /^Error/,
  },
  // lacks: { retries: 'it gives up at the first error' },
  cli: {
    // The name of the config's program, so that the build is what runs.
    command: ${JSON.stringify(name)},
    install: 'npm run build',
    // The arguments that answer one prompt and ask no permission.
    headless: (prompt, extra) => [...extra, '--', prompt],
    // On the screen once it takes input, and while it works.
    ready: /> /,
    // busy: /esc to stop/,
    // permission: { question: /Allow .*\\?/, approve: 'y', deny: 'n' },
    interrupt: ['Escape'],
    quit: '/exit',
  },
});
`;
}

export const PROVIDER_TEST = `import { providerScenarios, test } from 'fleetwright';

for (const { name, run } of providerScenarios()) test(name, run);
`;

export const AGENT_TEST = `import { expect, test, tool } from 'fleetwright';

test('has a git project of its own', async ({ workspace }) => {
  const { stdout } = await workspace.run('git', ['log', '--oneline']);

  expect(stdout).toContain('Initial commit');
});

test('the agent writes a file', async ({ agent, model, workspace }) => {
  model.when({ user: /greeting/ }).call(tool.write('hello.txt', 'hi\\n')).say('Written.');

  await agent.ask('add a greeting');

  await expect(workspace.file('hello.txt')).toHaveContent('hi\\n');
});
`;

/** The first test of the plugin in `dir`, which loads its skill if it has one. */
export function pluginTest(dir: string, skill: string | undefined): string {
  const name = JSON.stringify(skill);
  return `import { expect, test, tool } from 'fleetwright';

// A hook that crashes or times out fails the test too.
test('${skill ? 'a skill loads, and ' : ''}a harmless command runs', async ({ agent, model, workspace }) => {
  await agent.install(${JSON.stringify(dir)});
  model
    .when({ user: /get to work/ })${skill ? `\n    .call(tool.skill(${name}))` : ''}
    .call(tool.shell('echo hi > hello.txt'))
    .say('Done.');

  await agent.ask('get to work');
${skill ? `\n  await expect(model).toHaveLoadedSkill(${name});` : ''}
  await expect(workspace.file('hello.txt')).toHaveContent('hi\\n');
});
`;
}

export const IGNORED = ['node_modules/', '.e2e-runs/', 'test-results/', 'playwright-report/', 'blob-report/'];
