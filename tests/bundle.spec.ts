import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'fleetwright';
import which from 'which';
import { builtPackage } from './support/inline-project.js';

const entry = async (file) => JSON.stringify(pathToFileURL(path.join(await builtPackage(), file)).href);

/** Module hooks that note each file that is imported. */
const HOOKS = `import fs from 'node:fs';
  export function load(url, context, next) {
    fs.appendFileSync('imported', url + '\\n');
    return next(url, context);
  }`;

test('importing the package loads no library', async ({ workspace }) => {
  await workspace.write({
    'hooks.mjs': HOOKS,
    'main.mjs': `import fs from 'node:fs';
      import { createRequire, register } from 'node:module';
      register('./hooks.mjs', import.meta.url);
      await import(${await entry('fixtures/index.js')});
      console.log(fs.readFileSync('imported', 'utf8'), Object.keys(createRequire(import.meta.url).cache).join('\\n'));`,
  });

  const { stdout } = await workspace.run('./main.mjs');

  const libraries = new Set(stdout.match(/(?<=node_modules[\\/])[@\w][^\\/]*/g));
  expect(libraries).toContain('playwright');
  expect([...libraries].filter((name) => !name.includes('playwright'))).toEqual([]);
});

test('the built entries share their modules, and classes keep their names', async ({ workspace }) => {
  await workspace.write({
    'main.mjs': `import * as all from ${await entry('fixtures/index.js')};
      import * as core from ${await entry('helpers/index.js')};
      const functions = Object.entries(core).filter(([, value]) => typeof value === 'function');
      const wrong = functions.filter(([name, value]) => all[name] !== value || value.name !== name);
      console.log(JSON.stringify({ checked: functions.length, wrong: wrong.map(([name]) => name) }));`,
  });

  const { checked, wrong } = JSON.parse((await workspace.run('./main.mjs')).stdout);

  expect(checked).toBeGreaterThanOrEqual(8);
  expect(wrong).toEqual([]);
});

test('the built package writes TOML and suggests names, with libraries that it loads late', async ({
  workspace,
}) => {
  await workspace.write({
    'main.mjs': `import fs from 'node:fs';
      import { withScenario } from ${await entry('helpers/index.js')};
      await withScenario({ name: 'late', provider: 'codex' }, async ({ agent, workspace }) => {
        await agent.ask('hi').catch(() => {});
        const terminal = await workspace.launch('cat');
        await terminal.press('Entr').catch((error) => console.log(error.message));
        console.log(fs.readFileSync(workspace.homeDir + '/.codex/config.toml', 'utf8'));
      });`,
  });

  const { stdout, stderr } = await workspace.run('./main.mjs', [], {
    env: { E2E_CODEX_BIN: which.sync('true') },
  });

  expect(stdout + stderr).toContain('The nearest names are: Enter');
  expect(stdout).toMatch(/^model_provider = "/m);
});
