// Runs every example of README.md and docs/*.md. Each page gets an empty project, and its blocks are used so:
//
//   ```ts                  is a whole spec file. It goes into e2e/, and must pass with no skip.
//   ```LANG title="PATH"   is written to PATH, where something must read it. An e2e/*.spec.ts is run too.
//   ```sh                  has one command on each line. They run after the specs, in order, each in a new shell.
//   ```text                is output, and no example.
//
// Any other block fails. The specs run on Claude Code and the scripted model, unless the page has a
// playwright.config.ts. What else a page needs is in pages/<page>.js, whose default export is a `SetUp` of
// project.ts, or an async function of `{ workspace, model }` that gives one.
import { expect } from 'fleetwright';
import { test } from '../support/inline-project.js';
import { blocksIn, commandsIn, MANUAL } from './manual.js';
import { openProject } from './project.js';

test('every block is an example that is run, or is output', () => {
  const idle = MANUAL.flatMap(blocksIn).filter(({ lang, file }) => !file && !['sh', 'text'].includes(lang));

  expect(idle.map(({ place }) => place)).toEqual([]);
});

for (const page of MANUAL.filter((page) => blocksIn(page).some(({ lang }) => lang !== 'text')))
  test(`the examples of ${page} work`, { tag: '@slow' }, async ({ inner: _paths, workspace, model }) => {
    test.slow();
    const project = await openProject(page, { workspace, model });

    await project.runSpecs();
    for (const command of commandsIn(page)) await project.runCommand(command);

    expect(project.unread(), 'files of the page that nothing has read').toEqual([]);
  });
