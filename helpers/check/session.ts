// The runs that a check makes, and what they showed.
import type { Agent } from '../agent/agent.js';
import type { AgentTerminal } from '../agent/terminal.js';
import type { Model } from '../model/model.js';
import type { Rule } from '../model/script/rule.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { contextOf } from '../providers/offered.js';
import stripAnsi from 'strip-ansi';
import { messageOf } from '../text/json.js';
import { shorten } from '../text/pattern.js';

export interface Driven {
  agent: Agent;
  model: Model;
}

/** One prompt, and all that followed from it. */
export interface PromptRun {
  requests: ModelRequest[];
  /** What the CLI printed. */
  said: string;
}

const RUN_TIMEOUT_MS = 90_000;
/** A hook of the type `prompt` asks the model too, and takes this as a yes. */
export const ANSWER = '{"ok":true}';

/** Lets a stop hook force two more turns, and then ends the run, which might otherwise never end. */
export function endChain(rule: Rule): void {
  rule.say(ANSWER).say(ANSWER).say(ANSWER).fail({ status: 400, message: 'the check allows no more turns' });
}

export async function ask({ agent, model }: Driven, prompt: string, args?: string[]): Promise<PromptRun> {
  const before = model.requests.length;
  const said = await agent
    .ask(prompt, { args, timeoutMs: RUN_TIMEOUT_MS })
    .then(({ stdout, stderr }) => `${stderr}\n${stdout}`, messageOf);
  return { requests: model.requests.slice(before), said: stripAnsi(said).trim() };
}

export async function submit({ model }: Driven, terminal: AgentTerminal, prompt: string): Promise<PromptRun> {
  const before = model.requests.length;
  await terminal.submit(prompt);
  // A command that the CLI does not know leads to no request, and each CLI says so in its own words.
  const holds = (): boolean =>
    model.requests.length > before || /unknown (slash )?command/i.test(terminal.text());
  await terminal.until({ holds, timeout: RUN_TIMEOUT_MS / 6, pollMs: 100 });
  await terminal.idle().catch(() => terminal.interrupt());
  return { requests: model.requests.slice(before), said: terminal.text() };
}

export function hasSent({ requests }: PromptRun, text: string): boolean {
  return requests.some(
    (request) =>
      contextOf(request).includes(text) || request.toolResults.some((result) => result.text.includes(text)),
  );
}

/** The lines in which the CLI speaks of `subject`, or with none, the end of what it printed. For the end of a reason. */
export function quoteOf(said: string, subject?: string): string {
  const lines = said
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const chosen =
    subject === undefined ? lines.slice(-6) : lines.filter((line) => line.includes(subject)).slice(0, 4);
  return chosen.length > 0 ? ` The CLI said: ${shorten(chosen.join('\n'), 600)}` : '';
}
