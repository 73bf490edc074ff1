import { document } from '../../support/plugins.js';
import { scriptRelease, standIn, verdict } from '../guard.js';

export default ({ model }) => {
  scriptRelease(model, { text: 'Tells of release' }, 'release');
  model.when({ user: /^Condition:/ }).say(verdict(false));
  model.when({ user: /Publish/ }).say('I do not know how.');
  const env = standIn(model);
  return {
    files: { 'skills/release/SKILL.md': document('release') },
    specs: { env: { ...env, E2E_LLM: 'cloud' } },
    commands: {
      'E2E_LLM=record npx fleetwright eval --agents claude --runs 2': { env, prints: ['runs passed'] },
      'E2E_LLM=replay npx fleetwright eval': { prints: ['runs passed'] },
    },
  };
};
