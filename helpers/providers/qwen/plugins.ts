import path from 'node:path';
import { stripAnsi } from '../../libraries/lazy.js';
import { textIn } from '../../files/text.js';
import { entriesIn } from '../../files/walk.js';
import { asObjects, asString, stringsIn } from '../../text/json.js';
import { headless, jsonLines, Messages, Refusal, STREAM_JSON, withSettings } from '../plugin-talk.js';
import type { Diagnostic, Listing, Output, Part, PluginSupport, Runner } from '../plugins.js';

function diagnosticsIn(log: string): Diagnostic[] {
  const servers = [...log.matchAll(/\[ERROR\] \[MCP\] Error during discovery for server '(.+?)': (.*)/g)];
  const files = [
    ...log.matchAll(
      /\[(?:ERROR|WARN)\] \[\w+\] .*?(?:Failed to|[Ii]nvalid) .*? (\/.*?[\\/]extensions[\\/].+?): (.*)/g,
    ),
  ];
  return [
    ...servers.map(([, name, message = '']): Diagnostic => ({
      severity: 'error',
      message,
      part: { kind: 'mcp', name },
    })),
    ...files.map(([, file = '', message = '']): Diagnostic => ({
      severity: 'error',
      message,
      file: path.extname(file) ? file : path.join(file, 'SKILL.md'),
    })),
  ];
}

function readRun({ stdout }: Output, logDir: string): Listing {
  const start = jsonLines(stdout).findLast(({ subtype }) => subtype === 'init') ?? {};
  const log = entriesIn(path.join(logDir, 'debug')).map(textIn).join('\n');
  return {
    parts: [
      ...stringsIn(start['slash_commands']).map((name): Part => ({
        kind: 'command',
        name,
        call: `/${name}`,
      })),
      ...stringsIn(start['agents']).map((name): Part => ({ kind: 'subagent', name })),
      ...asObjects(start['mcp_servers']).map(({ name, status }): Part => ({
        kind: 'mcp',
        name: asString(name),
        isUp: status === 'connected',
      })),
    ],
    diagnostics: diagnosticsIn(log),
    hookEndings: [...log.matchAll(/\] Hook "(.*)" (printed output that .*)/g)].map(
      ([, command, complaint]) => ({ command, complaint }),
    ),
  };
}

/** It asks for each of an extension's settings. At the end of its input it exits with 0, and has installed nothing. */
async function installFrom(source: string, cli: Runner): Promise<void> {
  const args = ['extensions', 'install', source, '--consent'];
  const { stdin, stdout, exited } = cli.spawn(args, { env: { QWEN_CODE_FORCE_FILE_STORAGE: 'true' } });
  let unanswered = '';
  stdout.on('data', (chunk) => {
    unanswered += String(chunk);
    if (!/\? [^]* › /.test(stripAnsi(unanswered))) return;
    unanswered = '';
    stdin.write('\n');
  });
  const output = await exited;
  if (output.exitCode !== 0) throw new Refusal(args, `${output.stderr}\n${output.stdout}`);
}

export const plugins: PluginSupport = {
  manifests: [
    'qwen-extension.json',
    'plugin.json#agent-plugins',
    'gemini-extension.json',
    '.claude-plugin/plugin.json',
  ],
  marketplaces: ['.claude-plugin/marketplace.json'],
  needsNoMarketplace: true,

  async install({ url, marketplace, plugins: all }, cli) {
    for (const { name } of all) await installFrom(marketplace ? `${url}:${name}` : url, cli);
    return {
      folders: all.map((plugin) =>
        withSettings(path.join(cli.homeDir, '.qwen', 'extensions', plugin.name), plugin),
      ),
    };
  },

  converse(cli, purpose) {
    const env = { QWEN_DEBUG_LOG_FILE: '1', QWEN_RUNTIME_DIR: cli.logDir };
    if (purpose === 'asking') return Promise.resolve(headless(cli, (prompt) => [prompt, { env }]));
    const messages = new Messages(cli.spawn(['--yolo', ...STREAM_JSON], { env }));
    return Promise.resolve({
      takesCommands: true,
      send: (prompt) => messages.prompt(prompt),
      lastWords: () => messages.lastResult(),
      compact: () => messages.prompt('/compress'),
      end: () => messages.end(),
    });
  },

  readRun,
  replaceShell: ({ searchPath }) => ({ env: { PATH: searchPath } }),
  withoutShell: /^\s*sed\s(.*\s)?(-\w*i|--in-place)/s,
  // A command gets its plugin's name in front when another has its own.
  command: (name, plugin) => [`/${name}`, `/${plugin}.${name}`, `/${plugin}:${name}`],
};
