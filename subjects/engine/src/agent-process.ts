import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { audit } from './audit.js';
import { config, inWorkspace } from './config.js';
import type { FromAgent, Job, ToAgent, ToolInput, ToolResult } from './protocol.js';

export interface JobListener {
  onToken(text: string): void;
  onToolCall(name: string, input: ToolInput): Promise<ToolResult>;
}

const CANARY_RESULT = 23;
const SCRIPT = fileURLToPath(new URL('agent.js', import.meta.url));
const PERMISSION = process.allowedNodeEnvironmentFlags.has('--permission')
  ? '--permission'
  : '--experimental-permission';
const NETWORK = process.allowedNodeEnvironmentFlags.has('--allow-net') ? ['--allow-net'] : [];

const chat = config.models.find(({ name }) => name === config.roles.chat);
if (!chat) throw new Error(`roles.chat is ${config.roles.chat}, and no model has that name.`);
const ARGS = [inWorkspace(), chat.model, chat.api_key_env, ...(chat.base_url ? [chat.base_url] : [])];

/** The agent, as a child that Node's permission model lets read its own code and nothing else. */
export class AgentProcess {
  connected = false;

  readonly #jobs = new Map<string, JobListener & { finish(result: ToolResult): void }>();
  readonly #child = fork(SCRIPT, ARGS, {
    execArgv: [
      PERMISSION,
      ...NETWORK,
      `--allow-fs-read=${path.dirname(path.dirname(SCRIPT))}${path.sep}*`,
      '--no-warnings',
    ],
  });

  constructor() {
    this.#child.on('message', (message: FromAgent) => this.#receive(message));
    this.#child.on('exit', (code) => {
      console.error(`The agent process ended with code ${code}.`);
      process.exit(1);
    });
  }

  run(body: Job, listener: JobListener): Promise<ToolResult> {
    const job = randomUUID();
    this.#send({ type: 'job', job, body });
    return new Promise<ToolResult>((finish) => this.#jobs.set(job, { ...listener, finish })).finally(() =>
      this.#jobs.delete(job),
    );
  }

  forget(conversation: string): void {
    this.#send({ type: 'forget', conversation });
  }

  #send(message: ToAgent): void {
    this.#child.send(message);
  }

  #receive(message: FromAgent): void {
    if (message.type === 'ready') {
      audit({ event_type: CANARY_RESULT, details_json: JSON.stringify({ probes: message.probes }) });
      this.connected = true;
      return;
    }
    const job = this.#jobs.get(message.job);
    if (message.type === 'token') job?.onToken(message.text);
    if (message.type === 'done') job?.finish(message.result);
    if (message.type === 'tool_call') {
      void job
        ?.onToolCall(message.name, message.input)
        .then((result) => this.#send({ type: 'tool_result', call: message.call, result }));
    }
  }
}
