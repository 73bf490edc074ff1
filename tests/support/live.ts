import path from 'node:path';
import { endScenario } from '../../helpers/scenario/ending.js';
import { planScenario } from '../../helpers/scenario/plan.js';
import { Scenario } from '../../helpers/scenario/scenario.js';
import { readRunSettings } from '../../helpers/settings/settings.js';
import { test as base } from './inline-project.js';

export const REAL_KEY = 'real-key-5f1d9c0b7a3e';

/** The variables that make `url` the upstream of a vendor. */
export const cloud = (vendor, url) => ({
  E2E_LLM: 'cloud',
  E2E_VENDOR: vendor,
  E2E_BASE_URL: url,
  E2E_API_KEY: REAL_KEY,
});

const planUnder = (settings, provider, file = '') =>
  planScenario(
    { names: [], rootDir: '.', provider, recording: () => ({ file, command: 'the-command' }) },
    settings,
    () => {},
  );

export const accessUnder = async (env, provider) => (await planUnder(readRunSettings(env), provider)).access;

/** `under(env, provider)` opens a second scenario as if the runner had those variables. The test's own gateway can be its upstream. */
export const test = base.extend({
  under: async ({ workspace }, use) => {
    const scenarios = [];
    await use(async (env, provider) => {
      const settings = readRunSettings({
        PATH: process.env.PATH,
        E2E_AGENTS_DIR: readRunSettings().agentsDir,
        E2E_RUNS_DIR: path.join(workspace.root, 'inner'),
        ...env,
      });
      const plan = await planUnder(settings, provider, path.join(workspace.projectDir, 'recording.json'));
      scenarios.push(await Scenario.open({ name: 'inner', ...plan, settings }));
      return scenarios.at(-1);
    });
    for (const scenario of scenarios) await endScenario(scenario, { status: 'skipped' });
  },
});
