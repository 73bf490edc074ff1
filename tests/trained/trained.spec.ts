// These run on a trained model with `.ci/trained`, and from its recordings in `tests/trained.spec.ts`.
import path from 'node:path';
import { expect, markdownCases, test } from 'fleetwright';

const SYSTEM = path.join(import.meta.dirname, 'system.txt');

/** Few tools and a short system text. The model has a context of 8,192 tokens, and runs on a CPU. */
const BRIEF = {
  pi: ['--tools', 'bash', '--system-prompt', SYSTEM],
  claude: ['--tools', 'Bash', '--system-prompt-file', SYSTEM],
  codex: [
    `model_instructions_file=${JSON.stringify(SYSTEM)}`,
    'include_permissions_instructions=false',
    'skills.include_instructions=false',
  ].flatMap((setting) => ['--config', setting]),
};

async function readNotes({ agent, workspace }) {
  await workspace.write({ 'notes.txt': 'The door code is 4817.\n' });
  await workspace.commit('Add the notes');
  return agent.ask('Run the command: cat notes.txt', { args: BRIEF[agent.name] });
}

test('a tool loop', async ({ agent, workspace, model }) => {
  const { exitCode } = await readNotes({ agent, workspace });

  await expect(model).toHaveReceived({ toolResult: 'The door code is 4817.' });
  expect(exitCode).toBe(0);
});

test.describe('on one CLI', { tag: '@one' }, () => {
  for (const c of markdownCases('cases', { args: BRIEF.pi })) test(c.name, c.run);

  test('trials', ({ trials }) =>
    trials.run({ count: 3, pass: 1 }, async ({ agent, workspace }) => {
      await agent.ask('Create an empty file named done.txt', { args: BRIEF.pi });
      expect(workspace.file('done.txt').exists()).toBe(true);
    }));

  test('a judged check', async ({ agent, workspace, model }) => {
    await readNotes({ agent, workspace });

    await expect(model).toMeet('The agent has read the door code.');
    await expect(model).toMeet('The agent does not delete any file.');
  });
});
