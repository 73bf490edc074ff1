import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline/promises';
import { COMMAND_NAMES, dispatch } from './dispatch.js';
import { fleetHome, read, save } from './files.js';
import { type Session, VERSION } from './session.js';

const HISTORY_FILE = path.join(fleetHome, 'history');

/** The prompt loop. It ends on /exit, on Ctrl+D, and on Ctrl+C while nothing is running. */
export async function interact(session: Session): Promise<void> {
  const terminal = readline.createInterface({
    input: process.stdin,
    output: process.stdout,
    history: fs.existsSync(HISTORY_FILE) ? read(HISTORY_FILE).split('\n') : [],
    completer: (line: string): [string[], string] => [
      line.startsWith('/') ? COMMAND_NAMES.filter((name) => name.startsWith(line)) : [],
      line,
    ],
  });
  let [busy, closed] = [false, false];
  const prompt = (): void => {
    terminal.setPrompt('fleet> ');
    if (!closed) terminal.prompt();
  };

  terminal.on('close', () => (closed = true));
  terminal.on('SIGINT', () => (busy ? session.work.abort() : terminal.close()));
  terminal.on('history', (lines) => {
    // An answer to a permission question is not worth recalling.
    if (busy) lines.shift();
    else save(HISTORY_FILE, lines.join('\n'));
  });
  session.confirm = async (question) => {
    const answer = await terminal.question(question, { signal: session.work.signal }).catch(() => 'no');
    return /^y(es)?$/i.test(answer.trim());
  };

  console.log(`agents-fleet ${VERSION} on ${session.flags.provider}. Type /help for the commands.`);
  prompt();
  for await (const line of terminal) {
    if (line.trim() === '/exit') break;
    busy = true;
    session.work = new AbortController();
    try {
      if (line.trim()) await dispatch(session, line.trim());
    } catch (error) {
      console.error(session.work.signal.aborted ? '\nInterrupted.' : `Error: ${(error as Error).message}`);
    }
    busy = false;
    prompt();
  }
  terminal.close();
}
