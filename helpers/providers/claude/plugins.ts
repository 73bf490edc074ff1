import path from 'node:path';
import { asObjects, asString, parseJson, stringsIn } from '../../text/json.js';
import { Messages, STREAM_JSON, succeed } from '../plugin-talk.js';
import type { Diagnostic, PluginSupport } from '../plugins.js';
import { ASKING, modes } from './modes.js';
import { DEBUG_LOG, readRun } from './read-run.js';
import { validate } from './validate.js';

export const plugins: PluginSupport = {
  manifests: ['.claude-plugin/plugin.json'],
  marketplaces: ['.claude-plugin/marketplace.json'],

  async install({ url, marketplace, plugins: all }, cli) {
    const allow = all.flatMap(({ name, mcpServers }) =>
      mcpServers.map((server) => `mcp__plugin_${name}_${server}`.replace(/[^\w-]/g, '_')),
    );
    cli.write({ '.claude/settings.json': { permissions: { allow } } });
    const ids = all.map(({ name }) => `${name}@${marketplace?.name}`);
    await succeed(cli, ['plugin', 'marketplace', 'add', url]);
    for (const { name, options } of all) {
      const config = Object.entries(options).flatMap(([key, value]) => ['--config', `${key}=${value}`]);
      await succeed(cli, ['plugin', 'install', `${name}@${marketplace?.name}`, ...config]);
    }

    // It installs a plugin that it cannot load, and says so only here.
    const listed = asObjects(parseJson((await succeed(cli, ['plugin', 'list', '--json'])).stdout));
    const entries = ids.map((id) => listed.find((entry) => entry['id'] === id) ?? {});
    const diagnostics = entries.flatMap(({ errors, errorDetails }) =>
      stringsIn(errors).map((message, index): Diagnostic => ({
        severity: 'error',
        message,
        file: asString(asObjects(errorDetails)[index]?.['path']) || undefined,
      })),
    );
    return { folders: entries.map(({ installPath }) => asString(installPath)), diagnostics };
  },

  inspect: validate,

  async converse(cli, purpose) {
    // With the shell allowed, a command would get by that its own `allowed-tools` do not cover.
    const mode = purpose === 'tools' ? (modes.allow?.headless as string[]) : ASKING;
    const log = ['--debug-file', path.join(cli.logDir, DEBUG_LOG)];
    const messages = new Messages(cli.spawn(['-p', ...STREAM_JSON, '--verbose', ...log, ...mode]));
    for (const subtype of ['initialize', 'get_hooks_listing']) {
      messages.send({ type: 'control_request', request_id: subtype, request: { subtype } });
      await messages.next(({ type }) => type === 'control_response');
    }
    return {
      takesCommands: purpose !== 'tools',
      send: (prompt) => messages.prompt(prompt),
      lastWords: () => messages.lastResult(),
      compact: () => messages.prompt('/compact'),
      clear: () => messages.prompt('/clear'),
      end: () => messages.end(),
    };
  },

  readRun,
  replaceShell: ({ bash }) => ({ env: { SHELL: bash } }),
  command: (name, plugin) => [`/${plugin}:${name}`, `/${name}`],
};
