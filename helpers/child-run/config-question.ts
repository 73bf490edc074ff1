// Only Playwright can load a config as the tests will get it, and a provider has functions, which cannot be sent back.
// So Playwright lists no test, and the reporter does the work.
import path from 'node:path';
import type { Program } from '../process/program.js';
import type { Provider } from '../providers/provider.js';
import { reporterFile, runPlaywright } from './playwright.js';

/** The `use` of one Playwright project. */
export interface ProjectUse {
  provider?: string | Provider;
  program?: Program;
  sandbox?: unknown;
  secrets?: string[];
}

/** Holds the question for the reporter, as JSON. */
export const QUESTION = 'FLEETWRIGHT_QUESTION';

export const CONFIG_FIX = 'Correct it. `npx playwright test --list` shows the whole error.';

export async function askConfig<Answer>(
  config: string,
  question: object,
  runnerEnv: NodeJS.ProcessEnv,
): Promise<{ answer: Answer } | { failure: string }> {
  const args = ['--list', '--pass-with-no-tests', `--reporter=${reporterFile()}`, 'no-file-has-this-name'];
  let told: { answer: Answer } | undefined;
  const { output, signal } = await runPlaywright(config, ['--config', config, ...args], {
    env: { ...runnerEnv, [QUESTION]: JSON.stringify(question) },
    onNews: (answer: Answer) => void (told = { answer }),
  });
  // It was held back until Playwright had ended, and says nothing about the config.
  if (signal) process.kill(process.pid, signal);
  return told ?? { failure: `${path.basename(config)} does not load: ${output.split('\n', 1).join()}` };
}
