import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { asNumber, asObject, asString, parseJson } from '../../text/json.js';
import { ATTACHED } from '../attachments.js';
import { shieldingSettings } from './parent-folders.js';
import { LOCAL_PATIENCE_MS, mcpEntries, type Extensions } from '../connection.js';
import { type CliProvider, register } from '../provider.js';
import { cli } from './cli.js';
import { hooks } from './hooks.js';
import { plugins } from './plugins.js';
import { tools } from './tools.js';

const SETTINGS = '.claude/settings.json';

/** Sub-agents and housekeeping calls go by the names of families, and the gateway sends all to the one model. */
const MODEL_VARIABLES = [
  'ANTHROPIC_MODEL',
  ...['HAIKU', 'SONNET', 'OPUS'].map((family) => `ANTHROPIC_DEFAULT_${family}_MODEL`),
  'CLAUDE_CODE_SUBAGENT_MODEL',
];

/**
 * With CLAUDE_CONFIG_DIR it keeps .claude.json in that folder. A link leads from there to the usual place, where tests
 * write the file and look at it. On Windows a link to a file takes special rights.
 */
function stateFile(homeDir: string): string {
  const moved = '.claude/.claude.json';
  if (process.platform === 'win32') return moved;
  const link = path.join(homeDir, moved);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  if (!fs.lstatSync(link, { throwIfNoEntry: false })) fs.symlinkSync('../.claude.json', link);
  return fs.lstatSync(link).isSymbolicLink() ? '.claude.json' : moved;
}

function storedToken(runnerEnv: NodeJS.ProcessEnv): string | undefined {
  const dir = runnerEnv['CLAUDE_CONFIG_DIR'] || path.join(os.homedir(), '.claude');
  const file = path.join(dir, '.credentials.json');
  if (!fs.existsSync(file)) return undefined;
  const login = asObject(asObject(parseJson(fs.readFileSync(file, 'utf8')))['claudeAiOauth']);
  const expired = (asNumber(login['expiresAt']) || Infinity) < Date.now();
  return expired ? undefined : asString(login['accessToken']);
}

/** Without alwaysLoad, a server's tools are offered only after the model has searched for them. */
const serversOf = (extensions?: Extensions) =>
  mcpEntries(
    extensions,
    (server) => ({ ...server, alwaysLoad: true }),
    (url) => ({ type: 'http', url, alwaysLoad: true }),
  );

/** Claude Code, and programs on the Claude Agent SDK. */
export const claude = register<CliProvider>({
  name: 'claude',
  protocol: 'anthropic',

  connect: ({ url, key, model, local, root, homeDir, projectDir, tempDir, cwd, extensions }) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CONFIG_DIR: path.join(homeDir, '.claude'),
      // On macOS it would take /tmp, whatever TMPDIR says.
      CLAUDE_CODE_TMPDIR: tempDir,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // A script calls a server's tool at once, where a person would take some seconds to type.
      MCP_CONNECTION_NONBLOCKING: '0',
      MCP_CONNECT_TIMEOUT_MS: '30000',
      ...(local && { ENABLE_TOOL_SEARCH: 'false', API_TIMEOUT_MS: String(LOCAL_PATIENCE_MS) }),
      ...(model && Object.fromEntries(MODEL_VARIABLES.map((name) => [name, model]))),
    },
    files: {
      [stateFile(homeDir)]: {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [key.slice(-20)] },
        projects: { [projectDir]: { hasTrustDialogAccepted: true }, [cwd]: { hasTrustDialogAccepted: true } },
        mcpServers: serversOf(extensions),
      },
      [SETTINGS]: {
        ...shieldingSettings({ root, cwd }, path.join(homeDir, SETTINGS)),
        // On macOS the handler of claude-cli:// links is an app of the user's, whatever HOME says.
        disableDeepLinkRegistration: 'disable',
        permissions: { allow: Object.keys(serversOf(extensions)).map((name) => `mcp__${name}`) },
      },
    },
  }),

  auth: {
    sdk: '@anthropic-ai/claude-agent-sdk',
    variables: ['CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_AUTH_TOKEN'],
    storedToken,
    apiKey: 'ANTHROPIC_API_KEY',
    status: ['claude', 'auth', 'status'],
    keeps: [
      'CLAUDE_CONFIG_DIR',
      'CLAUDE_CODE_TMPDIR',
      'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
      ...MODEL_VARIABLES,
    ],
    hosts: ['api.anthropic.com'],
    takesModel: true,
    fix: 'Run `claude setup-token` and put the token in CLAUDE_CODE_OAUTH_TOKEN.',
  },

  tools,
  hooks,

  notices: [
    ATTACHED,
    // After a compaction, the summary and the command share a message with the next prompt.
    /^\s*(This session is being continued from a previous|<local-command-caveat>)[\s\S]*<\/local-command-stdout>/g,
    /^(\(Re-invocation of \S+ — .*\)\s+)?Base directory for this skill: [^]*/g,
    /^Skill \S+ is already loaded above;.*/g,
    /^Tool loaded\.$/gm,
    /^Stop hook feedback:[^]*/g,
    /<(local-command-\w+)>[^]*?<\/\1>/g,
    /^\[Image: .*\]$/gm,
  ],

  // A prompt that was interrupted before any answer shares its message with the next one.
  injected: [/^[\s\S]*\[Request interrupted by user[^\]]*\]/g],

  varying: {
    values: {
      date: /(?<=^Today's date is )\d{4}-\d\d-\d\d(?=\.$)/gm,
      platform: /(?<=^ - Platform: )\w+$/gm,
      kernel: /(?<=^ - OS Version: ).+/gm,
      commit: /(?<=^Recent commits:\n(?:[0-9a-f]{7,} .*\n)*)[0-9a-f]{7,}(?= )/gm,
      // The version ends in a hash of the prompt.
      version: /(?<=^x-anthropic-billing-header: cc_version=)[^;]+/gm,
      // A long path is cut, and gets a hash.
      'project-id': /(?<=\.claude[\\/]projects[\\/])[^\\/\s]+(?=[\\/]memory)/g,
    },
    unordered: [/^mcp__\S+$/gm],
  },

  cli,
  plugins,
});
