import { expect, providerScenarios } from 'fleetwright';
import { decoyHome } from '../e2e/decoy-home.js';
import { test } from './support/inline-project.js';
import { on } from './support/providers.js';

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

// The other CLIs have a project each, and a project's tests cannot be tagged.
test.describe('opencode@2', { tag: '@slow' }, () => {
  const onProvider = on('opencode@2').extend(decoyHome);

  onProvider.afterEach(({ decoyHome }) => {
    expect(decoyHome.files(), "the runner's home").toEqual([]);
  });

  for (const { name, run } of providerScenarios()) onProvider(name, run);
});
