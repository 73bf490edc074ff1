import fs from 'node:fs';
import path from 'node:path';
import { isRegularFile, readRegularFile } from '../../files/regular-file.js';
import { asObject, asString, parseJson } from '../../text/json.js';
import { succeed } from '../plugin-talk.js';
import type { PluginSupport } from '../plugins.js';
import { converse, inspect, readRun } from './app-server.js';

/** With plugins on, each start downloads OpenAI's own from GitHub. So they are off until the home has a marketplace. */
export function enableIfInstalled(homeDir: string): void {
  const file = path.join(homeDir, '.codex', 'config.toml');
  const text = isRegularFile(file) ? readRegularFile(file).toString() : '';
  if (/^\[marketplaces\./m.test(text))
    fs.writeFileSync(file, text.replace(/^plugins = false$/m, 'plugins = true'));
}

export const plugins: PluginSupport = {
  manifests: ['.codex-plugin/plugin.json', 'plugin.json#agent-plugins', '.claude-plugin/plugin.json'],
  marketplaces: ['.agents/plugins/marketplace.json', '.claude-plugin/marketplace.json'],

  async install({ url, marketplace, plugins: all }, cli) {
    await succeed(cli, ['plugin', 'marketplace', 'add', url]);
    const folders: string[] = [];
    for (const { name, mcpServers } of all) {
      const id = `${name}@${marketplace?.name}`;
      const { stdout } = await succeed(cli, ['plugin', 'add', id, '--json']);
      folders.push(asString(asObject(parseJson(stdout))['installedPath']));
      const approved = mcpServers.map(
        (server) => [server, { default_tools_approval_mode: 'approve' }] as const,
      );
      cli.write({
        '.codex/config.toml': { plugins: { [id]: { mcp_servers: Object.fromEntries(approved) } } },
      });
    }
    // By default a turn goes on without a server that takes more than a second to start.
    cli.write({ '.codex/config.toml': { mcp_optional_startup_grace_ms: 10_000 } });
    return { folders };
  },

  inspect,
  converse,
  readRun,
  // It starts the shell of the user's account.
  replaceShell: ({ bashEnv, zshDir }) => ({ env: { BASH_ENV: bashEnv, ZDOTDIR: zshDir } }),
  withoutShell: /\bapply_?patch\b/,
  ignores: {
    command: 'Codex makes skills of only some commands, and of none that takes arguments',
    subagent: 'Codex takes no sub-agents from a plugin',
  },
};
