export default {
  files: {
    'e2e/mistake.spec.js': `import { expect, test } from 'fleetwright';
      test('a mistake', ({ model }) => expect(model).toHaveReceived({ usr: 'a' }));`,
  },
  specs: { fails: ['the guard blocks a push', 'a mistake'], prints: ['A doubt fails', 'has no field'] },
};
