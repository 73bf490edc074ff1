import { expect } from 'fleetwright';

export default {
  files: {
    'package.json': '{ "type": "module" }',
    'vitest.config.js': 'export default {};',
    'dist/index.js': 'console.log("1.2.3");',
  },
  commands: { 'npx vitest run': { after: (output) => expect(output).toMatch(/Tests +2 passed \(2\)/) } },
};
