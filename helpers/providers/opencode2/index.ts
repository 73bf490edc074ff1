import { ATTACHED } from '../attachments.js';
import { STOP_NOTICE } from '../hook-scripts.js';
import { CONFIG, MODEL, toGateway } from '../opencode/gateway.js';
import { opencode } from '../opencode/index.js';
import { type CliProvider, register } from '../provider.js';
import { cli } from './cli.js';
import { companionSource } from './companion.js';
import { hooks } from './hooks.js';
import { shieldFromParents } from './parent-folders.js';
import { plugins } from './plugins.js';
import { tools } from './tools.js';

/** Its plan agent's own rule, said again, since the `permission` of the config would override it. */
const PLAN_PERMISSION = { edit: { '*': 'deny', '*.opencode/plan/*': 'allow' } };

/** OpenCode 2, which has the command of opencode and other tools, plugins and processes. */
export const opencode2 = register<CliProvider>({
  name: opencode.name,
  protocol: opencode.protocol,
  otherProtocols: opencode.otherProtocols,
  model: MODEL,

  connect: (endpoint) => {
    const shield = shieldFromParents(endpoint);
    const { env, files } = toGateway(endpoint, {
      agent: { title: { disable: true }, plan: { permission: PLAN_PERMISSION } },
      // By default it keeps the last turns beside the summary, which are all of a test's conversation.
      compaction: { keep: { tokens: 0 } },
    });
    return {
      env: { ...shield.env, ...env },
      files: {
        ...files,
        ...shield.files,
        // Each command then has a server of its own, which ends with it.
        [`${CONFIG}/service.json`]: { disabled: true },
        [`${CONFIG}/plugins/fleetwright-companion.js`]: companionSource(endpoint),
      },
    };
  },

  tools,
  hooks,

  injected: [/\n\n<file name="[^"]*">\n[^]*<\/file>/g],
  notices: [
    STOP_NOTICE,
    ATTACHED,
    /^<system-update>[^]*?<\/system-update>/g,
    /^(\[Image \d+\] )+/g,
    /^Attached file: .*$/gm,
    /^You are a subagent spawned by another session\.\n/g,
  ],

  lacks: opencode.lacks,

  varying: {
    values: {
      date: /(?<=^Today's date: ).+/gm,
      platform: /(?<=^ {2}Platform: )\w+/gm,
      year: /(?<=^The current year is )\d+/gm,
    },
  },

  cli,
  plugins,
});
