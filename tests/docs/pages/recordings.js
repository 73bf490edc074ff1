import { tool } from 'fleetwright';
import { standIn } from '../guard.js';

export default ({ model }) => {
  const write = { file_path: 'hello.txt', content: 'hi' };
  model
    .when({ user: /hello\.txt/ })
    .call(tool.named('Write', write))
    .say('Written.');
  const env = standIn(model);
  return {
    specs: { env: { ...env, E2E_LLM: 'cloud' } },
    commands: { 'E2E_LLM=record npx playwright test': { env } },
  };
};
