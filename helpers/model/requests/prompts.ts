// Tells what a person typed from what a CLI adds as user messages of its own.
import { type Message, type ModelRequest, textOf } from '../../protocols/conversation.js';
import { type Reading, toRequest, typedText } from '../../protocols/request.js';
import type { Provider } from '../../providers/provider.js';
import type { Timeline } from '../../timeline/timeline.js';
import { squeeze } from '../../text/pattern.js';

const senders = new WeakMap<ModelRequest, Provider>();

export function setSender(request: ModelRequest, provider: Provider | undefined): void {
  if (provider) senders.set(request, provider);
}

/** The provider of the program that sent a request. */
export function senderOf(request: ModelRequest): Provider | undefined {
  return senders.get(request);
}

/**
 * The request with the CLI's last notice taken for the prompt, if that makes a difference. A script may answer a
 * skill's body or a stop hook's reason with a rule of its own, and this is the reading that such a rule sees.
 */
export function fromLastNotice(
  request: ModelRequest,
  provider = senderOf(request),
): ModelRequest | undefined {
  if (!provider || (!provider.notices && !provider.hasBareStopReason && !request.compaction))
    return undefined;
  const other = toRequest(request.protocol, request, request.body, {
    injected: provider.injected,
    isPrefill: () => !!request.prefill,
  });
  return other.user === request.user && other.turn === request.turn ? undefined : other;
}

/** Reads the conversations of one gateway. */
export class Prompts {
  /** What was decided about each message when it was the newest, by its place and its text. */
  readonly #untyped = new Map<string, boolean>();

  constructor(private readonly timeline: Timeline) {}

  readingFor(provider: Provider | undefined, program: string | undefined): Reading {
    const injected = [...(provider?.injected ?? []), ...(provider?.notices ?? [])];
    const reading = { injected, summaryRequest: provider?.cli?.summaryRequest, isPrefill: this.#isPrefill };
    if (!provider?.hasBareStopReason) return reading;
    const isUntyped = (text: string, index: number, messages: Message[]): boolean => {
      const masked = this.timeline.secrets.mask(text);
      const key = `${index} ${masked}`;
      const before = messages[index - 1];
      const followsAnswer = before?.role === 'assistant' && before.toolCalls.length === 0;
      if (followsAnswer && index === messages.length - 1) {
        const hasPrompt = messages.slice(0, index).some((entry) => typedText(entry, injected));
        this.#untyped.set(key, hasPrompt && this.#cameByItself(masked, program));
      }
      return followsAnswer && !!this.#untyped.get(key);
    };
    return { ...reading, isUntyped };
  }

  /** A client may also send the model's own answer back, to have it go on. That one has been a turn. */
  readonly #isPrefill = (text: string, user: string): boolean => {
    const { calls, secrets } = this.timeline;
    const [ending, prompt] = [squeeze(secrets.mask(text)), secrets.mask(user)];
    return !calls.some(({ request, reply }) => {
      const said = reply && request?.user === prompt && squeeze(secrets.mask(textOf(reply)));
      return said && ending.endsWith(said);
    });
  };

  /** The test has given the CLI no such text, and has entered nothing since the model's last answer. */
  #cameByItself(text: string, program: string | undefined): boolean {
    const { calls, programs, secrets } = this.timeline;
    // Any other program than an agent may have a source of prompts that the test does not see.
    const prompts = programs.find(({ name }) => name === program)?.prompts;
    const answer = calls.findLast(
      (call) => call.program === program && !call.side && call.reply?.stop !== 'tool-calls' && call.reply,
    );
    if (!prompts || !answer) return false;
    return !prompts.some(
      (prompt) =>
        prompt.time > answer.startedAt || squeeze(secrets.mask(prompt.text)).includes(squeeze(text)),
    );
  }
}
