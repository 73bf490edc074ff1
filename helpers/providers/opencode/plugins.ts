import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stripAnsi } from '../../libraries/lazy.js';
import { isFolder } from '../../files/paths.js';
import { asObject, type JsonObject, parseJson, stringsIn } from '../../text/json.js';
import { headless, succeed } from '../plugin-talk.js';
import type { Diagnostic, Listing, Output, Part, PluginSupport, ReleasedPlugin, Runner } from '../plugins.js';
import { CONFIG } from './gateway.js';

const LOGS = ['--print-logs', '--log-level', 'WARN'];

/** A plugin that imports the others, since opencode passes over one that cannot be imported without even a log line. */
function importer(urls: string[]): string {
  return `export const Importer = async () => {
  for (const url of ${JSON.stringify(urls)})
    await import(url).catch((error) =>
      console.error('message="failed to load plugin" path=' + url + ' error=' + JSON.stringify(String(error?.message))));
  return {};
};
`;
}

function readRun({ stderr }: Output): Listing {
  const said = stripAnsi(stderr);
  const logged = [
    ...said.matchAll(/message="(failed to load plugin|plugin \w+ hook failed)"(?: path=(\S+))? error=(.*)/g),
  ];
  // A handler of events that throws is shown with its stack.
  const thrown = [...said.matchAll(/^(\w*[Ee]rror: .*)\n\s+at .*?\(?(\/.*?):\d+:\d+/gm)];
  const faults = [
    ...logged.map(([, what, url, error = '']) => ({
      message: `${what}: ${stringsIn(parseJson(error))[0] ?? error}`,
      file: url?.startsWith('file:') ? fileURLToPath(url) : undefined,
    })),
    ...thrown
      .map(([, message = '', file]) => ({ message, file }))
      .filter(({ file }) => !file?.startsWith('/$bunfs')),
  ];
  return {
    parts: [...said.matchAll(/message="server unavailable" key="?(.+?)"? type=/g)].map(
      ([, name = '']): Part => ({ kind: 'mcp', name, isUp: false }),
    ),
    diagnostics: faults.map((fault): Diagnostic => ({ severity: 'error', part: { kind: 'code' }, ...fault })),
  };
}

/** The resolved config has what a plugin's code has added. */
function partsIn({ command, agent, mcp }: JsonObject): Part[] {
  const entries = (group: unknown): [string, JsonObject][] =>
    Object.entries(asObject(group)).map(([name, entry]) => [name, asObject(entry)]);
  return [
    ...entries(command).map(([name, { template }]): Part => ({
      kind: 'command',
      name,
      call: `/${name}`,
      text: String(template),
    })),
    ...entries(agent)
      .filter(([, { mode, prompt }]) => mode ?? prompt)
      .map(([name]): Part => ({ kind: 'subagent', name })),
    ...entries(mcp)
      .filter(([, { enabled }]) => enabled !== false)
      .map(([name, server]): Part => ({
        kind: 'mcp',
        name,
        start: stringsIn(server['command'] ?? server['url']),
      })),
  ];
}

/** The users of a package get only what its code registers. Those of a folder copy it into their own. */
export function copyFolders(all: ReleasedPlugin[], cli: Runner): void {
  for (const { dir } of all.filter(({ isEntered }) => !isEntered)) {
    for (const name of ['skills', 'commands', 'agents']) {
      const from = path.join(dir, '.opencode', name);
      // Its links are made absolute, and so lead to the same files from there.
      if (isFolder(from))
        fs.cpSync(fs.realpathSync(from), path.join(cli.homeDir, CONFIG, name), { recursive: true });
    }
  }
}

export const plugins: PluginSupport = {
  manifests: ['package.json#opencode'],

  async install({ plugins: all }, cli) {
    const urls = all.flatMap(({ code }) => code.map((file) => pathToFileURL(file).href));
    cli.write({ [`${CONFIG}/opencode.json`]: { plugin: urls } });
    copyFolders(all, cli);
    const probe = path.join(cli.logDir, 'importer.mjs');
    fs.writeFileSync(probe, importer(urls));
    const env = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ plugin: [pathToFileURL(probe).href] }) };
    const output = await succeed(cli, ['debug', 'config', ...LOGS], { env });
    const config = asObject(parseJson(output.stdout.slice(output.stdout.search(/^\{$/m))));
    return {
      folders: all.map(({ dir }) => dir),
      parts: partsIn(config),
      diagnostics: readRun(output).diagnostics,
    };
  },

  converse: (cli) =>
    Promise.resolve(
      headless(cli, (prompt) => {
        const [, command, rest = ''] = /^\/(\S+) ?(.*)/s.exec(prompt) ?? [];
        return command ? [rest, { args: [...LOGS, '--command', command] }] : [prompt, { args: LOGS }];
      }),
    ),
  readRun,
  replaceShell: ({ bash }) => ({ env: { SHELL: bash } }),
  command: (name) => [`/${name.replaceAll(':', '/')}`],
};
