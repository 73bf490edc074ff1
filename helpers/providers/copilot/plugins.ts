import path from 'node:path';
import { textIn } from '../../files/text.js';
import { entriesIn } from '../../files/walk.js';
import { asObject, asObjects, asString, distinct, type JsonObject, parseJson } from '../../text/json.js';
import { headless, jsonLines, Messages, succeed } from '../plugin-talk.js';
import type { Conversation, Diagnostic, Listing, Output, Part, PluginSupport, Runner } from '../plugins.js';

/** Headless, it sends a command as it was typed. For an editor it expands it. */
async function asInAnEditor(cli: Runner): Promise<Conversation> {
  const messages = new Messages(cli.spawn(['--acp']), { outcome: { outcome: 'cancelled' } });
  return { takesCommands: true, send: await messages.openSession(cli.projectDir), end: () => messages.end() };
}

function diagnosticsIn(log: string): Diagnostic[] {
  return [...log.matchAll(/^\S+ \[(ERROR|WARNING|DEBUG)\] (?:\[.*?\] )*(.*)$/gm)].flatMap(
    ([, level, text = '']): Diagnostic | [] => {
      const fields = asObject(parseJson(text.slice(text.indexOf('{"'))));
      if (text.startsWith('MCP server stderr '))
        return {
          severity: 'error',
          message: asString(fields['stderr']),
          part: { kind: 'mcp', name: asString(fields['server_name']) },
        };
      const message = asString(fields['warning']) || text;
      const file = /\/[^"]*?[\\/]installed-plugins[\\/][^"]*?\.(md|json)\b/.exec(message)?.[0];
      if (!file || level === 'DEBUG') return [];
      const isError = level === 'ERROR' && !('warning' in fields);
      const code = message.includes('unknown field ignored') ? 'ignored-key' : undefined;
      return {
        severity: isError ? 'error' : 'warning',
        message: message.replace(`${file}: `, ''),
        file,
        code,
      };
    },
  );
}

function readRun({ stdout }: Output, logDir: string): Listing {
  const last = (wanted: string) =>
    asObject(jsonLines(stdout).findLast(({ type }) => type === wanted)?.['data']);
  const skills = asObjects(last('session.skills_loaded')['skills']).map(
    ({ name, commandName, path: file, userInvocable }): Part => ({
      kind: asString(file).endsWith('SKILL.md') ? 'skill' : 'command',
      name: asString(name),
      file: asString(file),
      call: userInvocable ? `/${asString(commandName)}` : undefined,
    }),
  );
  // A short session may be over before a server has come up.
  const states = jsonLines(stdout).flatMap(({ type, data }) => {
    const told = asObject(data);
    if (type === 'session.mcp_server_status_changed') return { ...told, name: told['serverName'] };
    return type === 'session.mcp_servers_loaded' ? asObjects(told['servers']) : [];
  });
  const servers = distinct<JsonObject>(states, ({ name }) => name);
  const failures = servers.flatMap(({ name, error, status }): Diagnostic | [] =>
    status === 'connected' || status === 'pending'
      ? []
      : {
          severity: 'error',
          message: asString(error ?? status),
          part: { kind: 'mcp', name: asString(name) },
        },
  );
  return {
    parts: [
      ...skills,
      ...servers.map(({ name, status }): Part => ({
        kind: 'mcp',
        name: asString(name),
        isUp: status === 'pending' ? undefined : status === 'connected',
      })),
    ],
    diagnostics: [...diagnosticsIn(entriesIn(logDir).map(textIn).join('\n')), ...failures],
  };
}

export const plugins: PluginSupport = {
  manifests: [
    'plugin.json',
    'plugin.json#agent-plugins',
    '.github/plugin/plugin.json',
    '.claude-plugin/plugin.json',
  ],
  marketplaces: ['.github/plugin/marketplace.json', '.claude-plugin/marketplace.json'],

  async install({ url, marketplace, plugins: all }, cli) {
    const market = marketplace?.name ?? '';
    await succeed(cli, ['plugin', 'marketplace', 'add', url]);
    for (const { name } of all) await succeed(cli, ['plugin', 'install', `${name}@${market}`]);
    return {
      folders: all.map(({ name }) => path.join(cli.homeDir, '.copilot', 'installed-plugins', market, name)),
    };
  },

  inspectsOnlyFaults: true,
  async inspect(cli) {
    const { stderr } = await cli.run(['skill', 'list', '--json']);
    const failures = [...stderr.matchAll(/^\s*• (.+?\.md): (.*)$/gm)];
    return { diagnostics: failures.map(([, file, message = '']) => ({ severity: 'error', message, file })) };
  },

  async converse(cli, purpose) {
    if (purpose === 'commands') return asInAnEditor(cli);
    const args = ['--output-format', 'json', '--log-level', 'debug', '--log-dir', cli.logDir];
    return { ...headless(cli, (prompt) => [prompt, { args }]), takesCommands: false, lastWords: undefined };
  },

  readRun,
  replaceShell: ({ bashEnv }) => ({
    env: { BASH_ENV: bashEnv },
    files: { '.copilot/settings.json': { bashEnv: true } },
  }),
  command: (name, plugin) => [name === plugin ? `/${name}` : `/${plugin}:${name}`],
};
