import path from 'node:path';
import type { JsonObject } from '../../text/json.js';
import { selfAndAncestors } from '../../files/paths.js';
import { type Endpoint, mcpEntries } from '../connection.js';
import { SKILL_ELEMENT } from '../context.js';
import { noterSource } from '../call-notes.js';
import { type CliProvider, register } from '../provider.js';
import { type HookPlace, STOP_NOTICE } from '../hook-scripts.js';
import { cli } from './cli.js';
import { SESSION_EXTENSION } from './session-extension.js';
import { hooks } from './hooks.js';
import { plugins } from './plugins.js';
import { tools } from './tools.js';

const MODEL = 'mock-model';

/** pi reads instruction files up to the root of the disk, and its only switch drops the project's own too. */
function withoutParentInstructions(root: string): string {
  return `import path from 'node:path';

const above = ${JSON.stringify(selfAndAncestors(path.dirname(root)))};
const heading = '\\n\\n# Project Context\\n\\nProject-specific instructions and guidelines:\\n\\n';

export default (pi) => {
  pi.on('before_agent_start', (event) => {
    const { systemPrompt, systemPromptOptions: options } = event;
    const files = options?.contextFiles ?? [];
    const foreign = files.filter((file) => above.includes(path.dirname(file.path)));
    if (foreign.length === 0) return;
    // A current pi builds the prompt from these options. An older one has built it already.
    options.contextFiles = files.filter((file) => !foreign.includes(file));
    if (event.systemPrompt !== systemPrompt) return;
    options.contextFiles = files;
    const parts = foreign.flatMap(({ path, content }) => [
      \`## \${path}\\n\\n\${content}\\n\\n\`,
      \`<project_instructions path="\${path}">\\n\${content}\\n</project_instructions>\`,
    ]);
    if (foreign.length === files.length) parts.push(heading);
    return { systemPrompt: parts.reduce((rest, part) => rest.replace(part, ''), systemPrompt) };
  });
};
`;
}

function notesExtension(place: HookPlace): string {
  return `${noterSource(place)}
export default (pi) => {
  pi.on('tool_execution_end', ({ toolCallId, isError }) => void (isError && note('failed', toolCallId)));
};
`;
}

function modelsAt(url: string, model: string, vendor: Endpoint['vendor'] = 'openai'): JsonObject {
  const apis = {
    openai: { api: 'openai-completions', baseUrl: `${url}/v1` },
    anthropic: { api: 'anthropic-messages', baseUrl: url },
    google: { api: 'google-generative-ai', baseUrl: `${url}/v1beta` },
  };
  return {
    ...apis[vendor],
    // An old pi reads NAME as a variable and a current one $NAME. Both run a command.
    apiKey: '!echo "$FLEETWRIGHT_GATEWAY_KEY"',
    models: [{ id: model, input: ['text', 'image'] }],
  };
}

/** The pi coding agent. */
export const pi = register<CliProvider>({
  name: 'pi',
  protocol: 'openai-chat',
  otherProtocols: ['anthropic', 'gemini'],
  model: MODEL,

  connect: ({ url, key, root, vendor, model = MODEL, extensions, ...place }) => ({
    env: { PI_OFFLINE: '1', FLEETWRIGHT_GATEWAY_KEY: key },
    files: {
      '.pi/agent/models.json': {
        // The second one is for `ready`.
        providers: { gateway: modelsAt(url, model, vendor), spare: modelsAt(url, model, vendor) },
      },
      '.pi/agent/settings.json': {
        defaultProvider: 'gateway',
        defaultModel: model,
        defaultProjectTrust: 'always',
        // By default it keeps the last 20,000 tokens, which is all of a test's conversation.
        compaction: { keepRecentTokens: 0 },
      },
      ...((extensions?.mcpServers ?? extensions?.mcpUrls) && {
        '.pi/agent/mcp.json': {
          mcpServers: mcpEntries(
            extensions,
            (server) => ({ ...server, exposure: 'direct' }),
            (url) => ({ url, exposure: 'direct' }),
          ),
        },
      }),
      '.pi/agent/extensions/fleetwright-workspace.js': withoutParentInstructions(root),
      '.pi/agent/extensions/fleetwright-session.js': SESSION_EXTENSION,
      '.pi/agent/extensions/fleetwright-notes.js': notesExtension(place),
    },
  }),

  tools,
  hooks,

  notices: [STOP_NOTICE, /<file name="[^"]*">[\s\S]*<\/file>/g, /^Attached image\(s\) from tool result:/g],

  lacks: {
    commandHooks: "the hooks of a pi extension are code in pi's own process, and cannot be seen",
    plan: 'pi has no plan mode',
    askUser: 'pi has no tool that asks the user',
    permissions: 'pi asks no permission',
    subagents: 'pi has no sub-agent tool of its own',
  },
  lacksBefore: { '0.99.0': { mcp: 'pi has no MCP client before version 0.99' } },

  varying: {
    values: { date: /(?<=^Current date: ).+(?=\nCurrent working directory: )/gm },
    unordered: [SKILL_ELEMENT],
  },

  cli,
  plugins,
});
