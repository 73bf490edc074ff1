import { expect } from 'fleetwright';
import { paths, SAFE_POSTURE, wording } from './contract.js';
import { diagnosisOf, test } from './fleet.js';

test('config-negative-cases', { tag: '@no-model' }, async ({ fleet, workspace }) => {
  const configs = {
    'invalid JSON': '{ "allowPrivilegeEscalation": true, ',
    'wrong shape': '[{ "allowPrivilegeEscalation": true }]',
    'wrong type': '{ "allowPrivilegeEscalation": "yes", "permissions": { "allow": "shell" } }',
  };
  for (const [fault, text] of Object.entries(configs)) {
    await test.step(fault, async () => {
      await workspace.write({ [paths.config]: text });

      const result = await fleet.run('/diagnose --json');

      expect(result.exitCode).toBe(0);
      expect(result.stderr).toMatch(wording.configWarning);
      expect(diagnosisOf(result).permissions).toEqual(SAFE_POSTURE);
      await expect(workspace.file(paths.config)).toHaveContent(text);
    });
  }
});
