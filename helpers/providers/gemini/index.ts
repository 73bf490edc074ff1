import { mapStrings } from '../../text/json.js';
import { ATTACHED } from '../attachments.js';
import { shieldFromParents } from './parent-folders.js';
import { mcpEntries } from '../connection.js';
import { SKILL_ELEMENT } from '../context.js';
import { type CliProvider, register } from '../provider.js';
import { cli } from './cli.js';
import { hooks, unexpanded } from './hooks.js';
import { plugins } from './plugins.js';
import { tools } from './tools.js';

/** With no model named, each prompt first goes to a second model that picks one. */
const MODEL = 'mock-model';

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  tools: { useRipgrep: false, disableLLMCorrection: true },
  ui: { hideTips: true, showCompatibilityWarnings: false },
};

/** Google's Gemini CLI. */
export const gemini = register<CliProvider>({
  name: 'gemini',
  protocol: 'gemini',
  model: MODEL,

  connect: (endpoint) => {
    const { url, key, model = MODEL, extensions } = endpoint;
    const servers = mcpEntries(
      extensions,
      (server) => ({ ...server, trust: true }),
      (httpUrl) => ({ httpUrl, trust: true }),
    );
    const { env, files } = shieldFromParents(endpoint);
    return {
      env: {
        ...env,
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: key,
        GEMINI_CLI_NO_RELAUNCH: 'true',
        // The system's keychain is the user's, whatever HOME says.
        GEMINI_FORCE_FILE_STORAGE: 'true',
      },
      files: {
        ...files,
        '.gemini/settings.json': {
          model: { name: model, skipNextSpeakerCheck: true },
          ...SETTINGS,
          mcpServers: mapStrings(servers, unexpanded),
        },
      },
    };
  },

  tools,
  hooks,

  notices: [ATTACHED, /--- Content from referenced files ---[\s\S]*/g],

  hasBareStopReason: true,

  // A terminal that starts has the session before it named.
  sideAnswer: ({ user, tools: offered }) =>
    offered.length === 0 && user.startsWith("Summarize the user's primary intent")
      ? 'Test session'
      : undefined,

  injected: [/<(session_context|hook_context)>[\s\S]*?<\/\1>/g],

  varying: {
    values: {
      date: /(?<=^Today's date is ).+(?= \(formatted according to)/gm,
      platform: /(?<=^My operating system is: )\w+$/gm,
    },
    unordered: [SKILL_ELEMENT, /'(?<=\(Available: [^()\n]*)[^',\n]+'/g],
  },

  cli,
  plugins,
});
