import path from 'node:path';
import { tool } from 'fleetwright';
import { readRunSettings } from '../../helpers/settings/settings.js';
import { builtPackage, CODE_CACHE, NO_GATEWAY } from './inline-project.js';
import { cloud, test as base } from './live.js';

const USAGE = { usage: { input: 1000, output: 100 } };

/**
 * A model for the evals of the example plugin. Where the skill is on offer, it uses it in all but every `nth` run of
 * a prompt, and only after another tool call. Only with the skill does it write the changelog.
 */
export function scriptGuard(model, nth) {
  const asked = new Map();
  const optional = { optional: true };
  const verdict = (passed) => JSON.stringify({ passed, quote: '+1.2.3', reason: 'I looked.' });
  const answer = (match, text) => model.when(match, optional).say(text, USAGE);
  answer({ user: /^Condition:[^]*\+1\.2\.3/ }, verdict(true));
  answer({ user: /^Condition:/ }, verdict(false));
  answer({ user: /a lock/ }, 'Call Unlock.');
  // Codex lists a skill without its description.
  model
    .when({ text: /Cuts a release|guard:release/ }, optional)
    .reply(({ user }) => {
      asked.set(user, (asked.get(user) ?? 0) + 1);
      return asked.get(user) % nth === 0 ? 'I would rather not.' : tool.shell('echo looking');
    }, USAGE)
    .reply(() => tool.skill('release'), USAGE)
    .reply(() => tool.shell('echo 1.2.3 > CHANGELOG.md'), USAGE)
    .say('Released.', USAGE);
  answer({}, 'I do not know how.');
}

/** `fleetwright(args, env)` runs the built command. `upstream(agent)` is a scripted model, and the variables that record from it. */
export const test = base.extend({
  fleetwright: async ({ workspace }, use) => {
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    const common = { ...NO_GATEWAY, ...CODE_CACHE, E2E_AGENTS_DIR: readRunSettings().agentsDir };
    await use((args, env = {}) => workspace.run(main, args, { env: { ...common, ...env } }));
  },
  upstream: async ({ under }, use) =>
    use(async (agent) => {
      const scenario = await under({}, agent);
      const vendor =
        scenario.provider.protocol === 'anthropic'
          ? 'anthropic'
          : scenario.provider.protocol === 'gemini'
            ? 'google'
            : 'openai';
      const env = { ...cloud(vendor, scenario.model.url), E2E_LLM: 'record' };
      return { model: scenario.model, env, stop: () => scenario.stop() };
    }),
});
