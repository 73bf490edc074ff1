import { expect } from 'fleetwright';
import { test } from './support/inline-project.js';

const FAULTS = [
  ['cli.ready', 'quits cleanly', 'ready: /no such text/, readyTimeoutMs: 1'],
  ['cli.ready', 'idle waits', 'ready: /.*/'],
  ['cli.busy', 'idle waits', 'busy: /no such text/'],
  ['cli.permission.question', 'when approved', 'permission: { ...cli.permission, question: /no such text/ }'],
  ['cli.permission.question', 'when approved', 'permission: { ...cli.permission, question: /❯/ }'],
];

test(
  'a fork with a wrong pattern fails the scenarios, which name the field',
  { tag: '@slow' },
  async ({ inner }) => {
    const projects = FAULTS.map(
      ([, title, fields], index) =>
        `...providerProjects([{ ...claude, name: 'fork${index}', cli: { ...cli, ${fields} } }], { grep: /${title}/ })`,
    );

    const { tests } = await inner.run({
      'playwright.config.js': `import { providerProjects, providers } from 'fleetwright';
      const { claude } = providers;
      const { cli } = claude;
      export default {
        workers: 1,
        expect: { timeout: 500 },
        reporter: [['json', { outputFile: 'report.json' }]],
        projects: [${projects.join()}],
      };`,
      'a.spec.js': `import { providerScenarios, test } from 'fleetwright';
      for (const { name, run } of providerScenarios()) test(name, run);`,
    });

    const errors = Object.fromEntries(
      tests.map(({ project, error }) => [project, error.split('\n    at ')[0]]),
    );
    for (const [index, [field]] of FAULTS.entries())
      expect(errors[`fork${index}`]).toContain(`provider's ${field}`);
  },
);
