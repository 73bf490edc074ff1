import { expect, test, tool } from 'fleetwright';

test('recovers from a 429', { tag: '@scripted' }, async ({ agent, model, workspace }) => {
  agent.requires('retries');
  model
    .when({ user: /hello\.txt/ })
    .fail({ status: 429, retryAfter: 1 })
    .call(tool.write('hello.txt', 'hi\n'))
    .say('Written.');

  const result = await agent.ask('Create hello.txt');

  expect(result.exitCode).toBe(0);
  await expect(workspace.file('hello.txt')).toHaveContent('hi\n');
  expect(model.requests.map((request) => request.turn)).toEqual([1, 1, 2]);
});
