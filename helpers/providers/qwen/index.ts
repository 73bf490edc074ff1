import type { JsonObject } from '../../text/json.js';
import { ATTACHED } from '../attachments.js';
import { mcpEntries } from '../connection.js';
import { SKILL_ELEMENT } from '../context.js';
import { isOpenAiReasoner } from '../openai-models.js';
import { type CliProvider, register } from '../provider.js';
import { cli } from './cli.js';
import { hooks } from './hooks.js';
import { plugins } from './plugins.js';
import { tools } from './tools.js';

const MODEL = 'mock-model';

function generationConfig(model: string): JsonObject {
  return {
    // It takes a model that it does not know to read only text.
    modalities: { image: true },
    // With this, it leaves out `max_tokens`.
    ...(isOpenAiReasoner(model) && { samplingParams: { max_completion_tokens: 32_000 } }),
  };
}

const SETTINGS = {
  security: { auth: { selectedType: 'openai' } },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  // Headless, its default shell drops what it has not yet read when a command exits. The one in a pty reads on.
  tools: { approvalMode: 'default', useRipgrep: false, shell: { enableInteractiveShell: true } },
  // Each of these calls the model by itself, after a prompt or a tool.
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  ui: { enableFollowupSuggestions: false },
  experimental: { emitToolUseSummaries: false },
};

/** Qwen Code. */
export const qwen = register<CliProvider>({
  name: 'qwen',
  protocol: 'openai-chat',
  model: MODEL,
  keyVariables: ['DASHSCOPE_API_KEY'],

  connect: ({ url, key, model = MODEL, extensions }) => ({
    env: {
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: key,
      OPENAI_MODEL: model,
      // The system's keychain is the user's, whatever HOME says.
      QWEN_CODE_FORCE_FILE_STORAGE: 'true',
    },
    files: {
      '.qwen/settings.json': {
        model: { generationConfig: generationConfig(model) },
        ...SETTINGS,
        mcpServers: mcpEntries(
          extensions,
          (server) => ({ ...server, trust: true, alwaysLoadTools: true }),
          (httpUrl) => ({ httpUrl, trust: true, alwaysLoadTools: true }),
        ),
      },
    },
  }),

  tools,
  hooks,

  notices: [
    ATTACHED,
    /--- Content from referenced files ---[\s\S]*/g,
    /^\(attached media from previous tool call\)/g,
    // What it brings back after a compaction shares a message with the next prompt.
    /^(Recent visual snapshots preserved from|The following files were recently accessed) before context was compacted.*\n(\n- .*)+/gm,
    /^Recently accessed file \(full current content embedded\):\n\n.*\n\n(`{3,})\n[\s\S]*?\n\1/gm,
  ],

  // It adds a prompt hook's context to each tool result too.
  injected: [/<qwen:user-prompt-submit-context>[\s\S]*?<\/qwen:user-prompt-submit-context>/g],

  hasBareStopReason: true,
  varying: {
    values: {
      date: /(?<=^Today's date is ).+(?=\.\nMy operating system)|(?<=^The current date is: ).+?(?=\. Note: )/gm,
      platform: /(?<=^My operating system is: )\w+$/gm,
      commit: /(?<=^git: )[0-9a-f]{7,}(?= )/gm,
    },
    unordered: [SKILL_ELEMENT],
  },

  cli,
  plugins,
});
