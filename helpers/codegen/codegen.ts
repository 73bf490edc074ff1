// `fleetwright codegen`: a person uses a program, and gets a test.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { ProjectUse } from '../child-run/config-question.js';
import type { Model } from '../model/model.js';
import { commandLine } from '../process/command.js';
import { endScenario } from '../scenario/ending.js';
import { type Plan, planScenario } from '../scenario/plan.js';
import { Scenario } from '../scenario/scenario.js';
import { whyNoTty } from '../terminal/tty.js';
import { messageOf } from '../text/json.js';
import { record, type Recorded } from './record.js';
import { chooseSubject } from './subject.js';

export interface CodegenRequest {
  rootDir: string;
  output: string | undefined;
  agent: string | undefined;
  command: string[];
  /** False runs a live model's commands unconfined. */
  sandbox?: false;
}

/** It may have to be sent from the process that has loaded the config. */
export type Outcome = { warnings: string[] } & ({ lines: string[] } | { error: string });

interface Prettier {
  resolveConfig(file: string): Promise<object | null>;
  format(source: string, options: object): Promise<string> | string;
}

const SPEC = /\.(spec|test)\.[cm]?[jt]s$/;

function fileOf({ rootDir, output }: CodegenRequest): string {
  if (!output) throw new Error('codegen needs the file to write, as in: -o e2e/greeting.spec.ts');
  if (!SPEC.test(output))
    throw new Error(`Playwright would not take ${output} for a test. End its name in .spec.ts or .spec.js.`);
  const file = path.resolve(rootDir, output);
  if (fs.lstatSync(file, { throwIfNoEntry: false }))
    throw new Error(`${output} exists, and codegen overwrites nothing. Choose another name.`);
  return file;
}

function checkAccess({ access }: Plan): void {
  if (access.kind === 'skip' && !access.deferred)
    throw new Error(`codegen cannot reach a model: ${access.reason}`);
  if (access.kind === 'replay')
    throw new Error('A new session has no recording to replay. Set E2E_LLM to mock, ollama or cloud.');
  if (access.kind === 'direct')
    throw new Error(
      'On a login the conversation goes past the gateway, so codegen cannot script it. Set an API key.',
    );
}

/** Each is another text, so that a test which waits for one does not take an earlier one for it. */
function giveStockReplies(model: Model): void {
  let count = 0;
  model
    .when({}, { optional: true })
    .reply(() => `This is stock reply ${++count}.`)
    .forever();
}

/** In the project's own style, where it has Prettier. */
async function formatted(source: string, file: string): Promise<string> {
  try {
    const prettier = createRequire(file)('prettier') as Prettier;
    return await prettier.format(source, { ...(await prettier.resolveConfig(file)), filepath: file });
  } catch {
    return source;
  }
}

function nextSteps(output: string, { variables, hasSnapshots }: Recorded): string[] {
  const run = commandLine('npx', [
    'playwright',
    'test',
    output,
    ...(hasSnapshots ? ['--update-snapshots'] : []),
  ]);
  return [
    `Wrote ${output}`,
    ...(variables.length > 0
      ? [`It holds no key, and no input that the program did not show. Set ${variables.join(', ')} for it.`]
      : []),
    `${hasSnapshots ? 'Store its snapshots' : 'Run it'} with: ${run}`,
  ];
}

async function generate(
  request: CodegenRequest,
  projects: ProjectUse[],
  warnings: string[],
): Promise<string[]> {
  const { rootDir, agent, command, sandbox } = request;
  const file = fileOf(request);
  const subject = chooseSubject(agent, command, projects);
  const { provider, program, secrets } = subject;
  const cause = whyNoTty();
  if (cause) throw new Error(`codegen needs your terminal, and ${cause}.`);
  const title = path.basename(file).replace(SPEC, '');
  const plan = await planScenario({ names: [title], rootDir, provider, program });
  checkAccess(plan);

  const scenario = await Scenario.open({ name: title, rootDir, sandbox, secrets, ...plan });
  let recorded: Recorded;
  try {
    if (plan.access.kind === 'script') giveStockReplies(scenario.model);
    recorded = await record(scenario, { file, title, rootDir, subject });
  } finally {
    // As interrupted, it stores no recording of the model.
    const { problems } = await endScenario(scenario, { status: 'interrupted' });
    warnings.push(...problems);
  }

  const source = await formatted(recorded.source, file);
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, source, { flag: 'wx' });
  } catch (error) {
    throw new Error(`${source}\nThe test above could not be written: ${messageOf(error)}`, { cause: error });
  }
  return nextSteps(path.relative(rootDir, file), recorded);
}

/** `projects` are those of the config, if there is one. */
export async function codegen(request: CodegenRequest, projects: ProjectUse[]): Promise<Outcome> {
  const warnings: string[] = [];
  try {
    return { warnings, lines: await generate(request, projects, warnings) };
  } catch (error) {
    return { warnings, error: messageOf(error) };
  }
}
