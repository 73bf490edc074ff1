import path from 'node:path';
import { type Access, decideAccess } from '../model/access.js';
import type { RecordingPlace } from '../model/recordings/format.js';
import { recordingFile } from '../model/recordings/place.js';
import { type Program, programDirs } from '../process/program.js';
import type { Provider } from '../providers/provider.js';
import { labelOf, providerOf } from '../providers/registry.js';
import { readRunSettings, type RunSettings } from '../settings/settings.js';
import { LIMIT_OPTIONS, type NetworkOption, type SandboxOption } from '../spawn/limits.js';
import { is, kind } from '../text/check.js';
import { isObject } from '../text/json.js';
import { type Budget, resolveBudget, type TokenBudget } from '../tokens/budget.js';
import { liveNotice, printOnce } from './live-notice.js';
import { asInstalled } from './major.js';

/** What is settled about a test on one provider before it starts. */
export interface Plan {
  provider: Provider | undefined;
  /** It is also the provider's CLI, if it has that name. */
  program?: Program;
  budget: Budget;
  access: Access;
}

export const PROVIDER = kind(
  "a provider's name, or the result of defineProvider()",
  (value) => is.text.accepts(value) || isObject(value),
);

/** The options that every runner takes. Under Playwright a test file may set them for itself. */
export interface TestOptions {
  /** The CLI under test, which `cli` starts. So does `agent`, on a provider of the same name. */
  program: Program | undefined;
  /** The most tokens that a test may spend; unlimited by default. */
  tokenBudget: TokenBudget | undefined;
  /** Values to mask in all that a test reads and the report holds. Provider keys are masked anyway. */
  secrets: string[];
  /** Text in prompts and tool results that may differ between a recording and its replay. */
  replayIgnore: RegExp | undefined;
  /** Keep the workspace of a test that fails. */
  keepOnFailure: boolean;
  /** A doubt, such as a rule that answered nothing, fails the test. With `false` it is a warning. */
  strict: boolean;
  /** Which hosts programs may reach, beside loopback. All by default. */
  network: NetworkOption;
  /**
   * Programs write only in the workspace, and cannot read your home. It needs Linux and bubblewrap. By default it is off
   * under the script, and on in the other modes.
   */
  sandbox: SandboxOption | undefined;
}

export const COMMON_OPTIONS = {
  provider: PROVIDER,
  program: is.object,
  tokenBudget: is.object,
  secrets: is.listOf(is.string),
  replayIgnore: is.regExp,
  keepOnFailure: is.boolean,
  strict: is.boolean,
  ...LIMIT_OPTIONS,
};

export interface PlanRequest extends Partial<Pick<TestOptions, 'program' | 'tokenBudget' | 'replayIgnore'>> {
  /** What the test is called in the variables that set a budget, the most specific name first. */
  names: string[];
  rootDir: string;
  provider?: string | Provider;
  tags?: string[];
  /** Asked only under `record` and `replay`. By default the file is in `e2e-recordings`, under the first name. */
  recording?: () => RecordingPlace;
  /** The runner's project, with the budget of a test that sets none. By default it is the provider's. */
  project?: { name: string; tokenBudget: TokenBudget | undefined };
}

/** Settles a test's budget and how it reaches its model. It starts nothing, and says what it will spend on. */
export async function planScenario(
  request: PlanRequest,
  settings: RunSettings = readRunSettings(),
  announce: (line: string) => void = printOnce,
): Promise<Plan> {
  const { names, rootDir, program, tokenBudget, tags = [], replayIgnore } = request;
  const provider =
    request.provider === undefined
      ? undefined
      : await asInstalled(providerOf(request.provider), rootDir, settings, program);
  const budget = resolveBudget({ names, provider: provider?.name, tokenBudget }, settings);
  const sdkDirs = program?.command ? programDirs(program, rootDir) : [];
  const recording = (): RecordingPlace => ({
    ...(request.recording?.() ?? recordingByName(names[0], rootDir, provider)),
    ignore: replayIgnore && [replayIgnore],
  });
  const access = await decideAccess({ provider, tags, sdkDirs, recording }, settings);

  const project = request.project ?? { name: provider && labelOf(provider), tokenBudget };
  const usual = resolveBudget({ names: [], provider: undefined, tokenBudget: project.tokenBudget }, settings);
  const notice = liveNotice(project.name, access, usual, settings);
  if (notice) announce(notice);
  return { provider, program, budget, access };
}

function recordingByName(
  name: string | undefined,
  rootDir: string,
  provider: Provider | undefined,
): RecordingPlace {
  if (name === undefined) {
    throw new Error(
      "A scenario needs a name to be recorded or replayed. Give it one: { name: 'my-scenario' }.",
    );
  }
  return {
    file: recordingFile(path.join(rootDir, 'e2e-recordings'), [name], provider && labelOf(provider)),
    command: 'the same test with E2E_LLM=record',
  };
}
