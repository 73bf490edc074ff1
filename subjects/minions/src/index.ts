import type { ExtensionAPI, ExtensionContext } from '@mariozechner/pi-coding-agent';
import { type Static, type TSchema, Type } from 'typebox';
import { agentTypes, EPHEMERAL } from './agents.js';
import { Minion } from './minion.js';

const TASK = Type.Object({
  task: Type.String({ description: 'What the minion is to do' }),
  agent: Type.Optional(Type.String({ description: 'A name from list_agents' })),
});
const TARGET = Type.String({ description: "A minion's id or name" });

/** A pi extension that lets the model hand tasks to sub-agents. */
export default function minionsExtension(pi: ExtensionAPI): void {
  const minions: Minion[] = [];
  const running = (): Minion[] => minions.filter((minion) => minion.status === 'running');

  function addTool<Schema extends TSchema>(
    name: string,
    description: string,
    parameters: Schema,
    run: (input: Static<Schema>, context: ExtensionContext, signal?: AbortSignal) => string | Promise<string>,
  ): void {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters,
      execute: async (_id, input, signal, _onUpdate, context) => ({
        content: [{ type: 'text', text: await run(input, context, signal) }],
        details: undefined,
      }),
    });
  }

  async function start({ task, agent }: Static<typeof TASK>, context: ExtensionContext): Promise<Minion> {
    const types = agentTypes(context.cwd);
    const type = agent ? types.find(({ name }) => name === agent) : EPHEMERAL;
    if (!type)
      throw new Error(
        `Agent "${agent}" not found. Available: ${types.map(({ name }) => name).join(', ') || 'none'}.`,
      );
    const minion = await Minion.start(task, type, pi.getActiveTools(), context);
    minions.push(minion);
    return minion;
  }

  function find(target: string): Minion {
    const minion = minions.findLast(({ id, name }) => id === target || name === target);
    if (!minion) throw new Error(`Minion "${target}" not found.`);
    return minion;
  }

  const describeTypes = (cwd: string): string =>
    agentTypes(cwd)
      .map(({ name, description }) => `${name}: ${description}`)
      .join('\n') || 'No agents.';

  addTool('list_agents', 'Lists the agents that a minion can be.', Type.Object({}), (_input, { cwd }) =>
    describeTypes(cwd),
  );

  addTool(
    'list_minion_types',
    'Lists the running minions, and the agents that one can be.',
    Type.Object({}),
    (_input, { cwd }) => {
      const lines = running().map((minion) => `${minion.header}: ${minion.task}`);
      return `${lines.join('\n') || 'No minions are running.'}\n\n${describeTypes(cwd)}`;
    },
  );

  addTool(
    'spawn',
    'Gives a task to a minion and waits for its report.',
    TASK,
    async (input, context, signal) => {
      const minion = await start(input, context);
      signal?.addEventListener('abort', () => minion.abort('Its parent was interrupted.'));
      await minion.done;
      return `${minion.header}\n${minion.result}`;
    },
  );

  addTool(
    'spawn_bg',
    'Gives a task to a minion and returns at once.',
    TASK,
    async (input, context) => (await start(input, context)).header,
  );

  addTool(
    'halt',
    'Aborts a minion, or with the id "all" every one.',
    Type.Object({ id: TARGET }),
    async ({ id }) => {
      const targets = id === 'all' ? running() : [find(id)];
      for (const minion of targets) minion.abort('It was halted.');
      await Promise.all(targets.map((minion) => minion.done));
      return targets.map((minion) => minion.header).join('\n') || 'No minions are running.';
    },
  );

  addTool('show_minion', "Shows a minion's state.", Type.Object({ target: TARGET }), ({ target }) => {
    const { header, type, task, turns, result } = find(target);
    return `${header}\nAgent: ${type.name}\nTask: ${task}\nTurns: ${turns}\n${result}`;
  });

  addTool(
    'steer_minion',
    'Sends a running minion a message.',
    Type.Object({ target: TARGET, message: Type.String() }),
    async ({ target, message }) => {
      const minion = find(target);
      if (minion.status !== 'running') throw new Error(`${minion.header}, so it cannot be steered.`);
      await minion.steer(message);
      return `${minion.header}; it gets the message after this turn.`;
    },
  );

  // A headless run lets background work finish. A person who quits wants to leave.
  pi.on('session_shutdown', async (_event, { hasUI }) => {
    for (const minion of hasUI ? running() : []) minion.abort('Its parent has quit.');
    await Promise.all(minions.map((minion) => minion.done));
  });
}
