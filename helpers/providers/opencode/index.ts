import { ATTACHED } from '../attachments.js';
import { shieldFromParents } from './parent-folders.js';
import { SKILL_ELEMENT } from '../context.js';
import { noterSource } from '../call-notes.js';
import { type CliProvider, register } from '../provider.js';
import { type HookPlace, STOP_NOTICE } from '../hook-scripts.js';
import { cli } from './cli.js';
import { CONFIG, MODEL, toGateway } from './gateway.js';
import { hooks } from './hooks.js';
import { plugins } from './plugins.js';
import { tools } from './tools.js';

/** It installs its plugin package from npm on every start in a new home, unless these say that it is there. */
const NOTHING_TO_INSTALL = {
  [`${CONFIG}/node_modules/.keep`]: '',
  [`${CONFIG}/package-lock.json`]: { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
};

/** Its plan agent's own rule, said again, since the `permission` of the config would override it. */
const PLAN_PERMISSION = { edit: { '*': 'deny', '*opencode/plans/*.md': 'allow' } };

function notesPlugin(place: HookPlace): string {
  return `${noterSource(place)}
const plain = (name) => name.replace(/\\W/g, '_');
let config = {};
export const Notes = async () => ({
  config: async (given) => void (config = given),
  'tool.execute.before': async ({ tool, callID }) => {
    if (!Object.keys(config.mcp ?? {}).some((server) => plain(tool).startsWith(plain(server) + '_'))) note('not-mcp', callID);
  },
  event: async ({ event }) => {
    const { type, callID, state } = event.properties?.part ?? {};
    const hasEnded = type === 'tool' && ['completed', 'error'].includes(state.status);
    if (hasEnded && (state.status === 'error' || ![0, undefined].includes(state.metadata?.exit))) note('failed', callID);
  },
});
`;
}

/** The opencode CLI. */
export const opencode = register<CliProvider>({
  name: 'opencode',
  protocol: 'openai-chat',
  otherProtocols: ['anthropic', 'gemini'],
  model: MODEL,

  connect: (endpoint) => {
    const shield = shieldFromParents(endpoint, CONFIG);
    const { env, files } = toGateway(endpoint, {
      agent: { title: { disable: true }, plan: { permission: PLAN_PERMISSION } },
      // By default it keeps the last turns beside the summary, which are all of a test's conversation.
      compaction: { tail_turns: 0 },
    });
    return {
      env: { ...shield.env, ...env, OPENCODE_DISABLE_LSP_DOWNLOAD: '1' },
      files: {
        ...files,
        ...shield.files,
        ...NOTHING_TO_INSTALL,
        [`${CONFIG}/plugins/fleetwright-notes.js`]: notesPlugin(endpoint),
      },
    };
  },

  tools,
  hooks,

  notices: [
    STOP_NOTICE,
    ATTACHED,
    /^Called the Read tool with the following input: .*\n(Image read successfully|<path>[\s\S]*?\n<\/content>)/gm,
    /^(\[Image \d+\] )+/g,
    /^Attached media from tool result[^]*/g,
  ],

  lacks: {
    commandHooks: "the hooks of an opencode plugin are code in opencode's own process, and cannot be seen",
  },

  varying: {
    values: {
      date: /(?<=^ {2}Today's date: ).+(?=\n<\/env>)/gm,
      platform: /(?<=^ {2}Platform: |^Be aware: OS: )\w+/gm,
    },
    unordered: [SKILL_ELEMENT],
  },

  cli,
  plugins,
});
