import { expect } from 'fleetwright';
import { copyGuard, scriptRelease, standIn } from '../guard.js';

export default ({ model, workspace }) => {
  copyGuard(workspace, 'plugins/guard');
  scriptRelease(model, { user: /ready to publish/ }, 'guard:release');
  const env = standIn(model);
  return {
    specs: { env: { ...env, E2E_LLM: 'cloud', E2E_RUN_WORKFLOWS: '1' } },
    commands: {
      'E2E_LLM=record E2E_RUN_WORKFLOWS=1 npx playwright test': { env },
      'E2E_LLM=replay npx playwright test': { after: (output) => expect(output).toContain('1 passed') },
    },
  };
};
