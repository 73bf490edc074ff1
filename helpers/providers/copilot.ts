import path from 'node:path';
import { defineProvider } from './provider.js';

const MODEL = 'mock-model';

/** GitHub Copilot CLI, and programs on the Copilot SDK. */
export const copilot = defineProvider({
  name: 'copilot',
  protocol: 'openai-chat',
  model: MODEL,

  connect: ({ url, key, projectDir, cacheDir }) => ({
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
      COPILOT_MODEL: MODEL,
      // It unpacks 235 MB of its own code on the first start in a home.
      COPILOT_PKG_CACHE_HOME: path.join(cacheDir, 'copilot'),
    },
    files: { '.copilot/config.json': { trustedFolders: [projectDir] } },
  }),

  auth: {
    sdk: '@github/copilot-sdk',
    variables: ['COPILOT_GITHUB_TOKEN'],
    status: ['gh', 'auth', 'status'],
    token: ['gh', 'auth', 'token'],
    keeps: ['COPILOT_AUTO_UPDATE', 'COPILOT_PKG_CACHE_HOME'],
    fix: 'Install the GitHub CLI and run `gh auth login`, or set COPILOT_GITHUB_TOKEN.',
  },

  tools: {
    shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
    read: (file) => ({ name: 'view', input: { path: file } }),
    write: (file, text) => ({ name: 'create', input: { path: file, file_text: text } }),
  },

  cli: {
    command: 'copilot',
    install: 'npm install -D @github/copilot',
    headless: (prompt, extra) => [`--prompt=${prompt}`, '--allow-all-tools', '--allow-all-paths', ...extra],
    ready: /\/ commands · \? help/,
    busy: /esc interrupt/,
    enterDelayMs: 0,
    permission: { question: /╭─[^╭]*Do you want to[\s\S]*?1\. Yes/, approve: 'Enter', deny: 'Escape' },
    interrupt: ['Control+C'],
    quit: '/exit',
  },
});
