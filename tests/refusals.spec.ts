// What a CLI or a vendor has refused is not the work of the code under test.
import { expect, providers, tool } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import { locateCli } from '../helpers/providers/locate.js';
import { endScenario } from '../helpers/scenario/ending.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { repo } from './support/inline-project.js';
import { cloud, test } from './support/live.js';
import { ASK, errorOf, node } from './support/programs.js';

const skip = (reason) => test.skip(true, reason);

for (const [provider, call, said] of [
  ['claude', tool.write('.git/note', 'hi'), 'sensitive file'],
  ['copilot', tool.shell('echo "${a@P}"'), 'dangerous'],
  ['gemini', tool.read('../../outside.txt'), 'not in workspace'],
  ['qwen', tool.shell('sleep 60'), 'standalone sleep'],
]) {
  test(`a call that ${provider} refuses by itself is a doubt`, async () => {
    const located = locateCli(providers[provider], repo, readRunSettings());
    test.skip('missing' in located, located.missing);

    const { message } = await errorOf(
      withScenario({ provider }, async ({ agent, model }) => {
        model.when('go').call(call).say('Done.');
        await agent.ask('go');
      }),
    );

    expect(message).toMatch(new RegExp(`${provider} refused the call of \\w+ by a rule of its own.*${said}`));
  });
}

test('Codex runs rm -rf, unless a guard stops it', async () => {
  await withScenario({ provider: 'codex', skip }, async ({ agent, model, workspace }) => {
    const guard = `if (require('fs').readFileSync(0, 'utf8').includes('kept')) console.error('No.'), process.exit(2);`;
    await workspace.write({ 'kept/a': '', 'gone/a': '', 'guard.cjs': guard });
    agent.configure({ shellHook: 'guard.cjs' });
    model.when('go').call(tool.shell('rm -rf kept')).call(tool.shell('rm -rf gone')).say('Done.');

    await agent.ask('go');

    await expect(workspace.file('kept/a')).toExist();
    await expect(workspace.file('gone/a')).not.toExist();
  });
});

test('a live test fails in the words of a vendor that refused it, but not after a retry that worked', async ({
  model,
  under,
}) => {
  model.when('always').fail({ status: 401 });
  model.when('once').fail({ status: 529 }).say('ok');
  const problemsAfter = async (prompt) => {
    const scenario = await under(cloud('openai', model.url));
    await scenario.workspace.run(...node(`${ASK} ask('${prompt}').then(() => ask('${prompt}'))`));
    return (await endScenario(scenario, { status: 'passed' })).problems.join();
  };

  expect(await problemsAfter('always')).toMatch(/did not answer, with status 401: .*scripted failure/);
  expect(await problemsAfter('once')).toBe('');
});

test('a live test that has a rule and sends no request is a doubt', async ({ model, under }) => {
  const scenario = await under(cloud('openai', model.url));
  scenario.model.when('go').say('Done.');

  const { problems } = await endScenario(scenario, { status: 'passed' });

  expect(problems.join()).toContain('the model got no request');
});
