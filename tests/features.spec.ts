import { expect, providers, tool } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import { Features } from '../helpers/agent/features.js';
import { read } from './docs/manual.js';
import { test } from './support/inline-project.js';

const [, table] = /^## Features$([^]*?)^## /m.exec(read('docs/agents.md'));
const rows = [...table.matchAll(/^\| `(\w+)` *\|.*\|(.*)\|$/gm)];
const documented = Object.fromEntries(rows.map(([, feature, names]) => [feature, names.trim()]));

const lacking = (feature) =>
  Object.keys(providers)
    .filter((name) => new Features(providers[name]).lack(feature))
    .join(', ');

test('the table of features says what the providers say', () => {
  const lacked = Object.values(providers).flatMap(({ lacks = {} }) => Object.keys(lacks));
  const features = [...Object.keys(documented), ...lacked];

  expect(documented).toEqual(Object.fromEntries(features.map((feature) => [feature, lacking(feature)])));
});

test('a script with a tool that the CLI lacks skips with the reason', async ({ workspace }) => {
  for (const [call, reason] of [
    [tool.askUser('Which?', ['a', 'b']), providers.pi.lacks.askUser],
    [tool.subagent('Look', { name: 'scout' }), providers.pi.lacks.subagents],
  ]) {
    const scenario = withScenario({ provider: 'pi', rootDir: workspace.projectDir }, ({ model }) =>
      model.when({}).call(call),
    );
    await expect(scenario).rejects.toThrow(`cannot run here: ${reason}`);
  }
});
