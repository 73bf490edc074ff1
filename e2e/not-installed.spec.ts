// The config gives this file to the project of each CLI that cannot run here.
import { test } from 'fleetwright';

test.skip(
  true,
  'its CLI is missing, or needs a newer Node. `npx fleetwright doctor` says which, and what to run.',
);

test('the scenarios', ({ agent }) => test.expect(agent.name).toBeTruthy());
