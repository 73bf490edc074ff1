import { planTest } from '../../fixtures/plan.js';
import { test } from './inline-project.js';

/** `test` on a provider. Each value of the `provider` option would cost a worker, which takes seconds to start. */
export const on = (provider) =>
  test.extend({
    _plan: [
      async ({ _plan }, use, info) => use(await planTest({ provider }, info)),
      { auto: true, box: true },
    ],
  });

/** For a test that is declared for each CLI: `npm test` has no time left for OpenCode 2. */
export const paceOf = (provider) => (provider === 'opencode@2' ? { tag: '@slow' } : {});
