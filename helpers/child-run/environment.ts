import { RUN_FOLDER, type RunSettings } from '../settings/settings.js';
import { TOKEN_CAP } from '../settings/suite-names.js';

/** The variables for a Playwright run of our own, apart from any run around it. */
export function ownRunEnvironment({ runnerEnv, agentsDir, runsDir }: RunSettings): NodeJS.ProcessEnv {
  const isForeign = (name: string): boolean =>
    /^(PLAYWRIGHT_HTML_|PW_TEST_|TEST_(WORKER|PARALLEL)_INDEX)/.test(name) || name === RUN_FOLDER;
  return {
    ...Object.fromEntries(Object.entries(runnerEnv).filter(([name]) => !isForeign(name))),
    // They may have been given from the current folder.
    E2E_AGENTS_DIR: agentsDir,
    E2E_RUNS_DIR: runsDir,
  };
}

/** The same, scripted and with no budget. */
export function scriptedEnvironment(settings: RunSettings): NodeJS.ProcessEnv {
  const isBudget = (name: string): boolean => TOKEN_CAP.test(name) || /^E2E_RUN_MAX_/.test(name);
  const variables = Object.entries(ownRunEnvironment(settings)).filter(([name]) => !isBudget(name));
  return { ...Object.fromEntries(variables), E2E_LLM: 'mock' };
}
