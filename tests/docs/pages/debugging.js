import { expect } from 'fleetwright';
import { SLOW } from '../../support/person.js';

async function resume(terminal) {
  await expect(terminal).toShow(/Do you want to create[^]*Paused/, SLOW);
  await terminal.press('Control+]');
  await expect(terminal).toHaveExited({}, SLOW);
}

export default {
  specs: { drive: resume },
  commands: {
    'npx playwright test --headed': { args: '--grep "asks before"', drive: resume },
    'npx fleetwright codegen -o e2e/hello.spec.ts --agent claude': { coveredBy: 'tests/codegen.spec.ts' },
    'npx fleetwright codegen -o e2e/notes.spec.ts -- vim notes.txt': { coveredBy: 'tests/codegen.spec.ts' },
  },
};
