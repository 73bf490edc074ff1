import path from 'node:path';
import { readSettings, Scenario } from 'fleetwright/core';
import { decideAccess } from '../../helpers/model/access.js';
import { VENDORS } from '../../helpers/settings/vendors.js';
import { providerOf } from '../../helpers/providers/registry.js';
import { test as base } from './inline-project.js';

export const REAL_KEY = 'real-key-5f1d9c0b7a3e';

/** The variables that make `url` the upstream of a vendor. */
export const cloud = (vendor, url) => ({
  E2E_LLM: 'cloud',
  E2E_PROVIDER: vendor,
  E2E_BASE_URL: url,
  [VENDORS[vendor].keyVariable]: REAL_KEY,
});

export const accessUnder = (env, provider, file = '') =>
  decideAccess(
    {
      provider: provider && providerOf(provider),
      tags: [],
      sdkDirs: [],
      recording: () => ({ file, command: 'the-command' }),
    },
    readSettings(env),
  );

/** `under(env, provider)` opens a second scenario as if the runner had those variables. The test's own gateway can be its upstream. */
export const test = base.extend({
  under: async ({ workspace }, use) => {
    const scenarios = [];
    await use(async (env, provider) => {
      const access = await accessUnder(env, provider, path.join(workspace.projectDir, 'recording.json'));
      const settings = readSettings({
        PATH: process.env.PATH,
        E2E_RUNS_DIR: path.join(workspace.root, 'inner'),
        ...env,
      });
      scenarios.push(await Scenario.open({ name: 'inner', provider, access, settings }));
      return scenarios.at(-1);
    });
    for (const scenario of scenarios) {
      if (!scenario.timeline.ended) await scenario.stop();
      await scenario.remove();
    }
  },
});
