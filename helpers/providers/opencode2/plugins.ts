import fs from 'node:fs';
import path from 'node:path';
import { asObject, asString, type JsonObject } from '../../text/json.js';
import { CONFIG } from '../opencode/gateway.js';
import { copyFolders, plugins as first } from '../opencode/plugins.js';
import { Messages, Refusal } from '../plugin-talk.js';
import type { Conversation, PluginSupport, Runner } from '../plugins.js';
import { LIST_COMMAND, LIST_VARIABLE, LISTER, listFileIn } from './lister.js';
import { readRun } from './listing.js';
import { standInFor, STAND_INS } from './stand-in.js';

const ALLOW = { outcome: { outcome: 'selected', optionId: 'once' } };
const REFUSE = { outcome: { outcome: 'cancelled' } };

/** Its `run` takes no commands. For an editor it does, and one start does for all prompts. */
async function asInAnEditor(cli: Runner, answer: JsonObject = ALLOW): Promise<Conversation> {
  cli.write({ [`${CONFIG}/plugins/fleetwright-lister.js`]: LISTER });
  const env = { OPENCODE_LOG_LEVEL: 'warn', [LIST_VARIABLE]: listFileIn(cli.logDir) };
  const messages = new Messages(cli.spawn(['acp', '--print-logs'], { env }), answer);
  const prompt = await messages.openSession(cli.projectDir);
  let error = '';
  return {
    takesCommands: true,
    async send(text) {
      await prompt(text);
      const answer = messages.received.findLast((message) => !('method' in message));
      error = asString(asObject(answer?.['error'])['message']);
      // It answers a command before the turn that the command starts.
      if (text.startsWith('/')) await prompt(`/${LIST_COMMAND}`);
    },
    lastWords: () => error,
    async end() {
      await prompt(`/${LIST_COMMAND}`);
      return messages.end();
    },
  };
}

export const plugins: PluginSupport = {
  ...first,
  manifests: ['package.json#opencode2'],

  async install({ plugins: all }, cli) {
    const folders = all.flatMap(({ name, code }) =>
      code.map((file, index) => {
        const folder = path.join(STAND_INS, encodeURIComponent(name), String(index));
        cli.write({ [path.join(folder, 'index.js')]: standInFor(file) });
        return path.join(cli.homeDir, folder);
      }),
    );
    cli.write({ [`${CONFIG}/opencode.json`]: { plugins: folders } });
    copyFolders(all, cli);
    const [output] = await (await asInAnEditor(cli)).end();
    if (!output || !fs.existsSync(listFileIn(cli.logDir))) throw new Refusal(['acp'], output?.stderr ?? '');
    return { folders: all.map(({ dir }) => dir), ...readRun(output, cli.logDir) };
  },

  converse: (cli, purpose) => asInAnEditor(cli, purpose === 'asking' ? REFUSE : ALLOW),
  readRun,
};
