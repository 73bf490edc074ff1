import { expect } from 'fleetwright';
import { wording } from './contract.js';
import { test } from './fleet.js';

test('slash-command-help', { tag: '@no-model' }, async ({ fleet, model }) => {
  const overview = await fleet.output('/help');
  const feature = await fleet.output('/help /feature');

  for (const command of ['/help', '/feature', '/crew', '/diagnose']) expect(overview).toContain(command);
  expect(feature).toContain(wording.usage('/feature'));
  expect(feature).toContain('--resume');
  expect(model.requests).toEqual([]);
});
