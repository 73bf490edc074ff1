import fs from 'node:fs';
import {
  agentsFleetProgram,
  test as base,
  expect,
  type Model,
  type ModelRequest,
  normalizeOutputForAssertions,
  type RunOptions,
  type RunResult,
  type Workspace,
} from 'fleetwright';
import { exampleSubject, pathIn } from '../subject.js';
import { type Diagnosis, paths, plan, prompts } from './contract.js';

interface CommandOptions extends RunOptions {
  flags?: string[];
}

interface Fleet {
  /** Runs one slash command, unattended. */
  run(command: string, options?: CommandOptions): Promise<RunResult>;
  /** The output of a slash command, which must succeed. */
  output(command: string, options?: CommandOptions): Promise<string>;
  diagnose(options?: CommandOptions): Promise<Diagnosis>;
  /** Runs `/feature`, which must succeed within its timeout, and gives the folder of the project's only plan. */
  feature(args: string, options?: CommandOptions): Promise<string>;
}

const LIVE_WORKFLOW_MS = 900_000;
const SCRIPTED_WORKFLOW_MS = 45_000;

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const WHOLE_NUMBER = /^(\d+|\d{1,3}(_\d{3})+|\d{1,3}(,\d{3})+)$/;

/** How long a `/feature` run may take. It is read as the suite loads, so a bad value stops the run. */
const timeoutMs = ((): number => {
  const { E2E_LLM: mode = '', AGENTS_FLEET_E2E_FEATURE_TIMEOUT_MS: given = '' } = process.env;
  if (!given.trim()) return /^\s*(mock)?\s*$/i.test(mode) ? SCRIPTED_WORKFLOW_MS : LIVE_WORKFLOW_MS;
  const value = Number(given.replace(/[_,]/g, ''));
  if (WHOLE_NUMBER.test(given.trim()) && value > 0 && value <= LONGEST_TIMER_MS) return value;
  throw new Error(
    `AGENTS_FLEET_E2E_FEATURE_TIMEOUT_MS is "${given}". Set it to milliseconds, such as 60000, or leave it empty.`,
  );
})();

export const test = base.extend<{ fleet: Fleet }>({
  program: async ({}, use) =>
    use({ ...agentsFleetProgram(), command: pathIn('AGENTS_FLEET_BIN') ?? exampleSubject('fleet') }),

  fleet: async ({ cli, workspace }, use, testInfo) => {
    // feature-resume plans twice.
    if (testInfo.tags.includes('@workflow')) testInfo.setTimeout(2 * timeoutMs + 10_000);

    const fleet: Fleet = {
      run: (command, { flags = [], ...options } = {}) =>
        cli.run(['--unattended', ...flags, '-p', command], options),
      async output(command, options) {
        const result = await fleet.run(command, options);
        expect(result.exitCode, `${command} succeeds ${result.stderr}`.trim()).toBe(0);
        return normalizeOutputForAssertions(result.stdout, workspace.root);
      },
      diagnose: async (options) => diagnosisOf(await fleet.run('/diagnose --json', options)),
      async feature(args, options) {
        await fleet.output(`/feature ${args}`, { timeoutMs, ...options });
        return onlyFolderIn(workspace, paths.plans);
      },
    };
    await use(fleet);
  },
});

export function diagnosisOf({ stdout, stderr }: RunResult): Diagnosis {
  expect(stdout, `/diagnose --json prints JSON ${stderr}`).toMatch(/^{/);
  return JSON.parse(stdout) as Diagnosis;
}

export function onlyFolderIn(workspace: Workspace, parent: string): string {
  const dir = workspace.file(parent);
  const names = dir.exists() ? fs.readdirSync(dir.path) : [];
  expect(names, `${parent} holds one folder`).toHaveLength(1);
  return `${parent}/${names[0]}`;
}

/** A script that repeats what its prompt holds, so that a saved answer shows what the CLI had sent. */
export function quoting(pattern: RegExp): (request: ModelRequest) => string {
  return ({ user }) => `Notes:\n${[...new Set(user.match(pattern))].map((found) => `- ${found}`).join('\n')}`;
}

/** A well-behaved planner. Rules that a scenario adds before these come first. */
export function scriptPlanner(model: Model): void {
  model
    .when({ user: prompts.requirements }, { optional: true })
    .say('REQ-1 greets.\nREQ-2 takes a name.\nREQ-3 shouts on request.');
  model.when({ user: prompts.design }, { optional: true }).reply(quoting(plan.requirementId));
  model.when({ user: prompts.tasks }, { optional: true }).reply(quoting(plan.requirementId));
}

export async function expectWholePlan(workspace: Workspace, folder: string): Promise<void> {
  for (const file of [plan.requirements, plan.design, plan.tasks]) {
    // The CLI has exited, so the files must be there already.
    await expect(workspace.file(`${folder}/${file}`)).toHaveContent(/\S/, { timeout: 1 });
  }
}

export const SOURCE = {
  'README.md': '# greeter\n\nPrints a greeting.\n',
  'src/index.ts':
    'export function averageOf(values: number[]) {\n  return values.reduce((a, b) => a + b) / 0;\n}\n',
};
