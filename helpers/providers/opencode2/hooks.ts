import { pluginPreamble, STOP_FEEDBACK } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';
import { CONFIG } from '../opencode/gateway.js';

const PLUGIN = `
const feedback = ${JSON.stringify(STOP_FEEDBACK)};

function refuseIf(reason) {
  if (reason) throw new Error(reason);
}

export default {
  id: 'fleetwright.scripts',
  async setup({ session, tool }) {
    /** Those that a person has given a prompt. */
    const sessions = new Set();

    await session.hook('prompt', async (call) => {
      const { sessionID } = call;
      if ((await session.get({ sessionID })).parentID) return;
      // A session that is resumed has no event of its own.
      if (!sessions.has(sessionID)) reasonOf('sessionStart', { sessionID });
      sessions.add(sessionID);
      refuseIf(reasonOf('prompt', call));
    });
    await tool.hook('execute.before', (call) => refuseIf(reasonOf('beforeTool', call)));
    await tool.hook('execute.after', (call) => void reasonOf('afterTool', call));
    await session.hook('compaction', ({ sessionID, agent, model }) => {
      reasonOf('beforeCompact', { sessionID, agent, model });
    });
    await session.hook('experimental.idle', async (call) => {
      const reason = sessions.has(call.sessionID) && reasonOf('stop', call);
      if (reason) await session.synthetic({ sessionID: call.sessionID, text: feedback + reason });
    });
    return () => {
      for (const sessionID of sessions) reasonOf('sessionEnd', { sessionID });
    };
  },
};
`;

/** OpenCode 2 has no command hooks, so a plugin runs a test's scripts. */
export const hooks: ProviderHooks = {
  events: {
    sessionStart: ['prompt'],
    prompt: ['prompt'],
    beforeTool: ['execute.before'],
    afterTool: ['execute.after'],
    stop: ['experimental.idle'],
    beforeCompact: ['compaction'],
    sessionEnd: ['cleanup'],
  },
  shellTools: ['shell'],
  files: (scripts, folders) => ({
    [`${CONFIG}/plugins/fleetwright-scripts.js`]: `${pluginPreamble(scripts, folders)}
${PLUGIN}`,
  }),
};
