import { type JsonObject } from '../../text/json.js';
import { ATTACHED } from '../attachments.js';
import { type Endpoint, LOCAL_PATIENCE_MS, mcpEntries } from '../connection.js';
import { type CliProvider, register } from '../provider.js';
import { cli } from './cli.js';
import { hooks } from './hooks.js';
import { enableIfInstalled, plugins } from './plugins.js';
import { tools } from './tools.js';

const TRUSTED_SERVER = { required: true, default_tools_approval_mode: 'approve' };

/** With a model that it knows, Codex offers one tool that takes JavaScript. With any other, plain functions. */
const MODEL = 'mock-model';
const KEY_VARIABLE = 'FLEETWRIGHT_GATEWAY_KEY';

/** In a terminal it offers a model's successor before it takes input, unless that offer is noted as seen. */
const SUCCESSORS = {
  'gpt-5.5': 'gpt-6-sol',
  'gpt-5.6-sol': 'gpt-6-sol',
  'gpt-5.6-terra': 'gpt-6-sol',
  'gpt-5.6-luna': 'gpt-6-luna',
};

function config({ url, projectDir, model = MODEL, local, extensions }: Endpoint): JsonObject {
  return {
    model,
    model_provider: 'gateway',
    check_for_update_on_startup: false,
    suppress_unstable_features_warning: true,
    notice: { model_migrations: SUCCESSORS },
    web_search: 'disabled',
    // The system's profile would put its own folders before those of the test's PATH.
    allow_login_shell: false,
    // The system's keychain is the user's, whatever HOME says.
    mcp_oauth_credentials_store: 'file',
    model_providers: {
      gateway: {
        name: 'gateway',
        base_url: `${url}/v1`,
        env_key: KEY_VARIABLE,
        wire_api: 'responses',
        ...(local && { stream_idle_timeout_ms: LOCAL_PATIENCE_MS }),
      },
    },
    projects: { [projectDir]: { trust_level: 'trusted' } },
    // Left on, it holds every exit for five seconds when there is no network.
    analytics: { enabled: false },
    feedback: { enabled: false },
    features: {
      // The daemon is a 400 MB copy of the CLI in the home, which outlives it.
      daemon_auto_start: false,
      apps: false,
      plugins: false,
      remote_plugin: false,
      shell_snapshot: false,
      // Without it, the model can ask the user only in Plan mode.
      default_mode_request_user_input: true,
      ...(local && { goals: false }),
    },
    // It sends its goals, sub-agents and questions as groups of tools.
    ...(local && {
      agents: { enabled: false },
      tools: { experimental_request_user_input: { enabled: false } },
    }),
    tui: { animations: false, show_tooltips: false },
    mcp_servers: {
      // In a terminal it brings a server of its own.
      ...(local && { codex_tui: { enabled: false, command: 'true' } }),
      ...mcpEntries(
        extensions,
        ({ command, args = [] }) => ({ command, args, ...TRUSTED_SERVER }),
        (url) => ({ url, ...TRUSTED_SERVER }),
      ),
    },
  };
}

/** OpenAI's Codex CLI. */
export const codex = register<CliProvider>({
  name: 'codex',
  protocol: 'openai-responses',
  model: MODEL,
  keyVariables: ['CODEX_API_KEY'],

  connect: (endpoint) => {
    enableIfInstalled(endpoint.homeDir);
    return {
      env: { [KEY_VARIABLE]: endpoint.key },
      files: { '.codex/config.toml': config(endpoint) },
    };
  },

  tools,
  hooks,
  ...(process.platform === 'win32' && {
    lacks: {
      files: 'a script reads and writes for Codex with POSIX commands, and on Windows it has PowerShell',
    },
  }),

  notices: [
    ATTACHED,
    /<image name=[^\n]*>\s*<\/image>\s*(\[Image #\d+\] )*/g,

    /^Message Type: NEW_TASK\n[^]*?Payload:\n/g,
    /^Message Type: [^]*/g,
    /<(hook_prompt|skill)\b[^>]*>[^]*?<\/\1>/g,
  ],

  injected: [
    /^# AGENTS\.md instructions[\s\S]*?<\/INSTRUCTIONS>/gm,
    /<(environment_context|turn_aborted|subagent_notification)>[\s\S]*?<\/\1>/g,
  ],

  varying: {
    values: {
      date: /(?<=<current_date>)[^<]+(?=<\/current_date>)/g,
      shell: /(?<=<shell>)[^<]+(?=<\/shell>)/g,
      timezone: /(?<=<timezone>)[^<]+(?=<\/timezone>)/g,
    },
  },

  cli,
  plugins,
});
