export default {
  files: {
    'e2e/write.spec.js': `import { test, tool } from 'fleetwright';
      test('writes a file', async ({ agent, model }) => {
        model.when({}).call(tool.write('a.txt', 'a')).say('Written.');
        await agent.ask('write');
      });`,
  },
  env: { PLAYWRIGHT_HTML_OPEN: 'never' },
  commands: {
    'npx playwright merge-reports --reporter=html,fleetwright/reporter blob-report': { prints: ['Scenario'] },
  },
};
