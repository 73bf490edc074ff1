import { pluginPreamble, STOP_FEEDBACK } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';
import { CONFIG } from './gateway.js';

const PLUGIN = `
const feedback = ${JSON.stringify(STOP_FEEDBACK)};

function refuseIf(reason) {
  if (reason) throw new Error(reason);
}

export const Scripts = async ({ client }) => {
  const subagents = new Set();
  /** The agent and the model of the last prompt, by session. */
  const sessions = new Map();
  const summarizing = new Set();
  let forcedTurn;

  return {
    'chat.message': async (call, { message, parts }) => {
      const { sessionID } = call;
      if (subagents.has(sessionID) || parts[0]?.text?.startsWith(feedback)) return;
      // A session that is resumed has no event of its own.
      if (!sessions.has(sessionID)) reasonOf('sessionStart', call);
      sessions.set(sessionID, { agent: message.agent, model: message.model });
      refuseIf(reasonOf('prompt', { ...call, message, parts }));
    },
    'tool.execute.before': async (call, { args }) => refuseIf(reasonOf('beforeTool', { ...call, args })),
    'tool.execute.after': async (call, result) => void reasonOf('afterTool', { ...call, ...result }),
    'experimental.session.compacting': async (call) => {
      // The summary ends as an answer does.
      summarizing.add(call.sessionID);
      reasonOf('beforeCompact', call);
    },
    event: async ({ event }) => {
      const { info, part } = event.properties ?? {};
      if (event.type === 'session.created' && info.parentID) subagents.add(info.id);
      // At session.idle it is too late for a headless run to go on.
      if (event.type !== 'message.part.updated' || part.type !== 'step-finish') return;
      const id = part.sessionID;
      if (summarizing.delete(id) || part.reason !== 'stop' || !sessions.has(id)) return;
      const reason = reasonOf('stop', event);
      if (!reason) return;
      const body = { ...sessions.get(id), parts: [{ type: 'text', text: feedback + reason }] };
      forcedTurn = client.session.prompt({ path: { id }, body }).catch(() => {});
    },
    dispose: async () => {
      await forcedTurn;
      for (const sessionID of sessions.keys()) reasonOf('sessionEnd', { sessionID });
    },
  };
};
`;

/** opencode has no command hooks, so a plugin runs a test's scripts. */
export const hooks: ProviderHooks = {
  events: {
    sessionStart: ['chat.message'],
    prompt: ['chat.message'],
    beforeTool: ['tool.execute.before'],
    afterTool: ['tool.execute.after'],
    stop: ['message.part.updated'],
    beforeCompact: ['experimental.session.compacting'],
    sessionEnd: ['dispose'],
  },
  shellTools: ['bash'],
  files: (scripts, folders) => ({
    [`${CONFIG}/plugins/fleetwright-scripts.js`]: `${pluginPreamble(scripts, folders)}
${PLUGIN}`,
  }),
};
