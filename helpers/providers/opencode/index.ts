import path from 'node:path';
import { shieldFromParents } from './parent-folders.js';
import { mcpEntries } from '../connection.js';
import { SKILL_ELEMENT } from '../context.js';
import { noterSource } from '../call-notes.js';
import { isOpenAiReasoner } from '../openai-models.js';
import { type CliProvider, register } from '../provider.js';
import { ATTACHED } from '../sessions.js';
import { type HookPlace, STOP_NOTICE } from '../hook-scripts.js';
import { cli } from './cli.js';
import { hooks } from './hooks.js';
import { plugins } from './plugins.js';
import { tools } from './tools.js';

const MODEL = 'mock-model';
const CONFIG = '.config/opencode';
const NO_MODELS = '.cache/opencode/no-models.json';

/** It installs its plugin package from npm on every start in a new home, unless these say that it is there. */
const NOTHING_TO_INSTALL = {
  [`${CONFIG}/node_modules/.keep`]: '',
  [`${CONFIG}/package-lock.json`]: { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
};

/** The client packages that are built into it. */
const CLIENTS = {
  openai: { npm: '@ai-sdk/openai-compatible', path: '/v1' },
  // The one above always sends `max_tokens`.
  responses: { npm: '@ai-sdk/openai', path: '/v1' },
  anthropic: { npm: '@ai-sdk/anthropic', path: '/v1' },
  google: { npm: '@ai-sdk/google', path: '/v1beta' },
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

  connect: ({ url, key, vendor = 'openai', model = MODEL, extensions, ...place }) => {
    const { env, files } = shieldFromParents(place, CONFIG);
    const client = CLIENTS[vendor === 'openai' && isOpenAiReasoner(model) ? 'responses' : vendor];
    return {
      env: {
        ...env,
        FLEETWRIGHT_GATEWAY_KEY: key,
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        // Reading its catalogue of other vendors' models is half of a headless run.
        OPENCODE_MODELS_PATH: path.join(place.homeDir, NO_MODELS),
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      },
      files: {
        [`${CONFIG}/opencode.json`]: {
          model: `gateway/${model}`,
          enabled_providers: ['gateway'],
          provider: {
            gateway: {
              npm: client.npm,
              options: { baseURL: url + client.path, apiKey: '{env:FLEETWRIGHT_GATEWAY_KEY}' },
              models: {
                [model]: {
                  // A long name would wrap the line that shows that it has started.
                  name: model.slice(-24),
                  modalities: { input: ['text', 'image'], output: ['text'] },
                },
              },
            },
          },
          agent: { title: { disable: true }, plan: { permission: PLAN_PERMISSION } },
          // By default it keeps the last turns beside the summary, which are all of a test's conversation.
          compaction: { tail_turns: 0 },
          permission: { edit: 'ask', bash: 'ask' },
          mcp: mcpEntries(
            extensions,
            ({ command, args = [] }) => ({ type: 'local', command: [command, ...args] }),
            (url) => ({ type: 'remote', url }),
          ),
        },
        ...files,
        ...NOTHING_TO_INSTALL,
        [NO_MODELS]: '{}',
        [`${CONFIG}/plugins/fleetwright-notes.js`]: notesPlugin(place),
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
