import { test as base } from 'fleetwright';
import { findEvals } from '../../helpers/evals/find.js';
import { planEval } from '../../helpers/evals/plan.js';
import { providerOf } from '../../helpers/providers/registry.js';

export const json = (value) => JSON.stringify(value, null, 2);
export const skill = (name) => `---\nname: ${name}\ndescription: Does it.\n---\nDo it.\n`;
const PLUGIN = { '.claude-plugin/plugin.json': '{ "name": "p" }', 'skills/greet/SKILL.md': skill('greet') };
export const ANY = { type: 'regex', pattern: '.' };

/** JSON is YAML too. */
export const caseOf = (graders, more = {}) =>
  json({
    execution: { prompt: 'hi' },
    graders: graders.map((one, at) => ({ name: `g${at}`, ...one })),
    ...more,
  });

export const test = base.extend({
  /** The evals of a plugin with these files, by name. */
  read: ({ workspace }, use) =>
    use(async (files) => {
      await workspace.write({ ...PLUGIN, ...files });
      return Object.fromEntries(findEvals(workspace.projectDir).map((one) => [one.name, one]));
    }),
});

export const faultsOf = (evals) =>
  Object.values(evals).map(({ task }) => task.message?.replace(/^.*?evals\//, '') ?? task.reason ?? 'sound');
export const planOf = ({ task, suite }, agent) =>
  planEval(task, suite, providerOf(agent), { compares: true });
