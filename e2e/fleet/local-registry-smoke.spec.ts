import { expect } from 'fleetwright';
import { EMPTY_STATES, wording } from './contract.js';
import { test } from './fleet.js';

test('local-registry-smoke', { tag: '@no-model' }, async ({ fleet }) => {
  for (const [command, things] of Object.entries(EMPTY_STATES)) {
    const output = await fleet.output(command);
    expect(output).toContain(wording.empty(things));
    expect(output).not.toContain(wording.unknownCommand);
  }

  const unknown = await fleet.run('/no-such-command');
  expect(unknown.exitCode).toBeGreaterThan(0);
  expect(unknown.stderr).toContain(wording.unknownCommand);
});
