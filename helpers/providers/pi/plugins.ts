import path from 'node:path';
import { stripAnsi } from '../../libraries/lazy.js';
import { asObject, asObjects, asString } from '../../text/json.js';
import { jsonLines, succeed } from '../plugin-talk.js';
import type { Diagnostic, Listing, Output, Part, PluginSupport } from '../plugins.js';

function readRun({ stderr }: Output): Listing {
  const faults = stripAnsi(stderr).matchAll(
    /(?:Failed to load extension "(.+?)"|^Extension error \((.+?)\)): (.*(?:\n[ \t]+.*)*)/gm,
  );
  return {
    diagnostics: [...faults].map(([, unloaded, file = unloaded, message = '']): Diagnostic => ({
      severity: 'error',
      message,
      file,
      part: { kind: 'code' },
    })),
  };
}

function partsIn(stdout: string): Part[] {
  const { data } = jsonLines(stdout).find(({ command }) => command === 'get_commands') ?? {};
  return asObjects(asObject(data)['commands']).map(({ name, source, sourceInfo }) => ({
    kind: source === 'skill' ? 'skill' : 'command',
    name: asString(name).replace(/^skill:/, ''),
    file: asString(asObject(sourceInfo)['path']),
    // A command that is code may do anything, and has no text to look for.
    call: source === 'extension' ? undefined : `/${asString(name)}`,
  }));
}

export const plugins: PluginSupport = {
  manifests: ['package.json#pi'],

  async install({ url }, cli) {
    await succeed(cli, ['install', url]);
    const { hostname, pathname } = new URL(url);
    const folder = path.join(cli.homeDir, '.pi', 'agent', 'git', hostname, pathname.replace(/\.git$/, ''));
    // It loads its extensions to answer this.
    const output = await cli.run(['--mode', 'rpc', '--no-session'], {
      input: '{"id":"1","type":"get_commands"}\n',
    });
    return { folders: [folder], parts: partsIn(output.stdout), ...readRun(output) };
  },

  readRun,
  replaceShell: ({ bash }) => ({ files: { '.pi/agent/settings.json': { shellPath: bash } } }),
  command: (name) => [`/${name}`, `/skill:${name}`],
};
