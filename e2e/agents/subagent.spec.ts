import { expect, test, tool } from 'fleetwright';

test(
  'a sub-agent does a task and reports back',
  { tag: '@scripted' },
  async ({ agent, model, workspace }) => {
    agent.requires('subagents');
    await workspace.write({ 'notes.txt': 'the door code is 4817\n' });
    model
      .when({ user: /Delegate/ })
      .call(tool.subagent('Find the door code'))
      .say('Delegated.');
    model
      .when({ user: /Find the door code/ })
      .call(tool.read('notes.txt'))
      .reply(({ toolResults }) => `It is ${/code is (\d+)/.exec(toolResults[0]?.text ?? '')?.[1]}.`);

    const result = await agent.ask('Delegate the search');

    expect(result.exitCode).toBe(0);
    await expect(model).toHaveReceived({ user: /Delegate/, text: 'It is 4817.' });
    await expect(model).not.toHaveReceived({ user: /Delegate/, text: 'the door code is 4817' });
  },
);
