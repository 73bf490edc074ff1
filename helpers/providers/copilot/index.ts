import fs from 'node:fs';
import path from 'node:path';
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

/** It keeps its compiled code in the temp folder, which is new for each test. Compiling it is a quarter of a short run. */
function shareCompiledCode(tempDir: string, shared: string): void {
  const link = path.join(tempDir, 'node-compile-cache');
  if (fs.existsSync(tempDir) && !fs.lstatSync(link, { throwIfNoEntry: false }))
    fs.symlinkSync(shared, link, 'junction');
}

/** GitHub Copilot CLI, and programs on the Copilot SDK. */
export const copilot = register<CliProvider>({
  name: 'copilot',
  protocol: 'openai-chat',
  otherProtocols: ['anthropic'],
  model: MODEL,
  keyVariables: ['COPILOT_PROVIDER_API_KEY', 'GH_TOKEN', 'GITHUB_TOKEN'],

  connect: ({ url, key, projectDir, tempDir, cacheDir, vendor, model = MODEL, extensions }) => {
    const cache = path.join(cacheDir, 'copilot');
    shareCompiledCode(tempDir, cache);
    return {
      env: {
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
        COPILOT_PROVIDER_TYPE: vendor === 'anthropic' ? 'anthropic' : 'openai',
        COPILOT_PROVIDER_BASE_URL: vendor === 'anthropic' ? url : `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: key,
        COPILOT_MODEL: model,
        ...(vendor !== 'anthropic' && isOpenAiReasoner(model) && { COPILOT_PROVIDER_WIRE_API: 'responses' }),
        // It unpacks 235 MB of its own code on the first start in a home.
        COPILOT_PKG_CACHE_HOME: cache,
      },
      files: {
        '.copilot/config.json': { trustedFolders: [projectDir] },
        '.copilot/mcp-config.json': {
          mcpServers: mcpEntries(
            extensions,
            ({ command, args = [] }) => ({ type: 'local', command, args, tools: ['*'] }),
            (url) => ({ type: 'http', url, tools: ['*'] }),
          ),
        },
      },
    };
  },

  auth: {
    sdk: '@github/copilot-sdk',
    variables: ['COPILOT_GITHUB_TOKEN'],
    // Without --active, which came with gh 2.57, any stale account makes it fail.
    status: ['gh', 'auth', 'status', '--active'],
    olderStatus: ['gh', 'auth', 'status'],
    token: ['gh', 'auth', 'token'],
    keeps: ['COPILOT_AUTO_UPDATE', 'COPILOT_PKG_CACHE_HOME'],
    hosts: ['api.github.com', '*.githubcopilot.com'],
    fix: 'Install the GitHub CLI and run `gh auth login`, or set COPILOT_GITHUB_TOKEN.',
  },

  tools,
  hooks,

  notices: [
    ATTACHED,
    /<(skill-context|mode_changed_notice)\b[^>]*>[^]*?<\/\1>/g,
    /^\s*\[\[PLAN\]\]/g,
    /^\s*I want to create an implementation plan\. Please:[\s\S]*?\nMy request:/g,
    /^\s*(\[image: [^\n]*?\.\w+\])+/g,
    /^Image file at path .*/gm,
  ],

  hasBareStopReason: true,
  varying: {
    values: {
      time: /(?<=<current_datetime>)[^<]+(?=<\/current_datetime>)/g,
      session: /(?<=session-state[\\/])[0-9a-f-]{36}/g,
      platform: /(?<=^\* Operating System: ).+/gm,
      programs: /(?<=^\* Operating System: .+\n\* Available tools: ).+/gm,
    },
    unordered: [SKILL_ELEMENT],
  },

  cli,
  plugins,
});
