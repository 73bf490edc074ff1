import { expect } from 'fleetwright';
import { wording } from './contract.js';
import { test } from './fleet.js';

test('help-major-families', { tag: '@no-model' }, async ({ fleet }) => {
  for (const command of ['/crew', '/diagnose', '/init', '/code-review', '/mcp', '/skill']) {
    expect(await fleet.output(`/help ${command}`)).toContain(wording.usage(command));
  }
});
