import { expect } from 'fleetwright';
import { copyGuard, DOWNLOADS, ON_CLAUDE } from '../guard.js';

export default ({ workspace }) => {
  copyGuard(workspace);
  return {
    commands: {
      'npx fleetwright install claude codex copilot': DOWNLOADS,
      'npx fleetwright check': {
        ...ON_CLAUDE,
        after: (output) => expect(output).toMatch(/mcp +versions +ok/),
      },
    },
  };
};
