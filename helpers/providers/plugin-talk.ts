// The ways in which providers talk to their CLIs about plugins.
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { stripAnsi } from '../libraries/lazy.js';
import { asObject, isObject, type JsonObject, parseJson, stringsIn } from '../text/json.js';
import type { Conversation, Output, ReleasedPlugin, Runner } from './plugins.js';

/** The CLI will not install a plugin. The message is its own words. */
export class Refusal extends Error {
  constructor(
    readonly args: string[],
    said: string,
  ) {
    super(stripAnsi(said).trim());
  }
}

/** Runs a step of an install, and throws `Refusal` when it fails. */
export async function succeed(cli: Runner, ...[args, options]: Parameters<Runner['run']>): Promise<Output> {
  const output = await cli.run(args, options);
  if (output.exitCode !== 0) throw new Refusal(args, `${output.stderr}\n${output.stdout}`);
  return output;
}

/** Gemini CLI and Qwen Code keep an extension's settings in a .env in its folder. Gives that folder. */
export function withSettings(folder: string, { options }: ReleasedPlugin): string {
  const quoted = (value: string): string => ["'", '`', '"'].find((sign) => !value.includes(sign)) ?? '';
  const lines = Object.entries(options).map(
    ([key, value]) => `\n${key}=${quoted(value)}${value}${quoted(value)}`,
  );
  if (lines.length > 0) fs.appendFileSync(path.join(folder, '.env'), lines.join(''));
  return folder;
}

export const jsonLines = (text: string): JsonObject[] => text.split('\n').map(parseJson).filter(isObject);

/** A conversation in which each prompt is a headless run. `start` gives the arguments of `ask` for a prompt. */
export function headless(
  cli: Runner,
  start: (prompt: string) => Parameters<Runner['ask']> = (prompt) => [prompt],
): Conversation {
  const outputs: Output[] = [];
  return {
    takesCommands: true,
    startsEachTime: true,
    send: async (prompt) => void outputs.push(await cli.ask(...start(prompt))),
    lastWords: () => `${outputs.at(-1)?.stderr}\n${outputs.at(-1)?.stdout}`,
    end: () => Promise.resolve(outputs),
  };
}

/** A running CLI that takes and gives one JSON message a line. */
export class Messages {
  readonly received: JsonObject[] = [];
  readonly #program: ReturnType<Runner['spawn']>;
  readonly #waiting = new Set<(message?: JsonObject) => void>();
  #isOver = false;
  #lastId = 0;

  /** `answer` gives the result for a JSON-RPC request of the CLI's own. */
  constructor(program: ReturnType<Runner['spawn']>, answer: JsonObject = {}) {
    this.#program = program;
    const lines = readline.createInterface({ input: program.stdout });
    lines.on('line', (line) => {
      const [message] = jsonLines(line);
      if (!message) return;
      this.received.push(message);
      if ('method' in message && 'id' in message)
        this.send({ jsonrpc: '2.0', id: message['id'], result: answer });
      for (const look of this.#waiting) look(message);
    });
    lines.on('close', () => {
      this.#isOver = true;
      for (const look of this.#waiting) look();
    });
  }

  send(message: JsonObject): void {
    this.#program.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** The next message that is wanted, or an empty one when the CLI has exited. */
  next(isWanted: (message: JsonObject) => boolean): Promise<JsonObject> {
    return new Promise((resolve) => {
      const look = (message?: JsonObject): void => {
        if (message && !isWanted(message)) return;
        this.#waiting.delete(look);
        resolve(message ?? {});
      };
      if (this.#isOver) look();
      else this.#waiting.add(look);
    });
  }

  /** A JSON-RPC request. It gives the result, which is missing after an error. */
  async call(method: string, params: JsonObject): Promise<unknown> {
    const id = ++this.#lastId;
    this.send({ jsonrpc: '2.0', id, method, params });
    return (await this.next((message) => message['id'] === id && !('method' in message)))['result'];
  }

  /** A prompt in the `stream-json` form of Claude Code, which Qwen Code has taken over. */
  async prompt(content: string): Promise<void> {
    this.send({ type: 'user', message: { role: 'user', content } });
    await this.next(({ type }) => type === 'result');
  }

  /** The text of the last result in that form. */
  lastResult(): string {
    const { result, error } = this.received.findLast(({ type }) => type === 'result') ?? {};
    return stringsIn([result, error]).join('\n');
  }

  /** Opens a session of the Agent Client Protocol, as an editor does. Gives the way to send it a prompt. */
  async openSession(cwd: string): Promise<(text: string) => Promise<void>> {
    await this.call('initialize', { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = asObject(await this.call('session/new', { cwd, mcpServers: [] }));
    return async (text) =>
      void (await this.call('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }));
  }

  async end(): Promise<Output[]> {
    this.#program.stdin.end();
    return [await this.#program.exited];
  }
}

/** The arguments with which those two take such prompts. */
export const STREAM_JSON = ['--input-format', 'stream-json', '--output-format', 'stream-json'];
