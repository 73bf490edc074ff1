import fs from 'node:fs';
import path from 'node:path';
import { isRegularFile, readRegularFile } from '../../files/regular-file.js';
import { asMarketplace, FORMATS, type PluginSupport } from '../plugins.js';

/** With plugins on, each start downloads OpenAI's own from GitHub. So they are off until the home has a marketplace. */
export function enableIfInstalled(homeDir: string): void {
  const file = path.join(homeDir, '.codex', 'config.toml');
  const text = isRegularFile(file) ? readRegularFile(file).toString() : '';
  if (/^\[marketplaces\./m.test(text))
    fs.writeFileSync(file, text.replace(/^plugins = false$/m, 'plugins = true'));
}

export const plugins: PluginSupport = {
  formats: [FORMATS.codex, FORMATS.claude],
  install(plugin) {
    const { files, dir, id } = asMarketplace(plugin);
    const approved = plugin.mcpServers.map(
      (name) => [name, { default_tools_approval_mode: 'approve' }] as const,
    );
    const config = { plugins: { [id]: { mcp_servers: Object.fromEntries(approved) } } };
    return {
      files: { ...files, '.codex/config.toml': config },
      commands: [{ args: ['plugin', 'marketplace', 'add', dir] }, { args: ['plugin', 'add', id] }],
    };
  },
  ignores: {
    command: 'Codex takes no commands from a plugin',
    subagent: 'Codex takes no sub-agents from a plugin',
  },
};
