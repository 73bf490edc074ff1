import { stringifyExact } from '../../text/exact-json.js';
import { asObject, asObjects, asString, isObject, type JsonObject } from '../../text/json.js';
import type { StopReason, ToolCall } from '../conversation.js';
import { type AnswerReader, count, hasError, type Piece, piecesAt, stopped } from './reader.js';

const PLAIN_STOPS: Record<string, StopReason> = { STOP: 'end', MAX_TOKENS: 'length', SAFETY: 'refusal' };
const FILTERS = `RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT
  IMAGE_RECITATION ESCALATION PUP_LIMITED_DISABLED MODEL_ARMOR`.split(/\s+/);

/** What is no filter's doing, such as `MALFORMED_FUNCTION_CALL`, is an answer that broke off. */
const stopOf = (reason: string): StopReason =>
  PLAIN_STOPS[reason] ?? (FILTERS.includes(reason) ? 'refusal' : 'length');

/** One step of a JSON path such as `$.steps[0]['the name']`. */
const PATH_STEP = /\[(\d+)\]|\[(['"])(.*?)\2\]|\.([^.[]+)/g;

const candidatesOf = (payload: JsonObject): JsonObject[] => asObjects(payload['candidates']);
const partsOf = (candidate: JsonObject): JsonObject[] => asObjects(asObject(candidate['content'])['parts']);
const blockReasonOf = (payload: JsonObject): string =>
  asString(asObject(payload['promptFeedback'])['blockReason']);

/** Streamed arguments come value by value, each with its path. A string may come in several pieces. */
function addArgument(args: JsonObject, partial: JsonObject): void {
  const steps = [...asString(partial['jsonPath']).matchAll(PATH_STEP)];
  let holder = args;
  for (const [at, [, index, , quoted, name]] of steps.entries()) {
    const key = index ?? quoted ?? name ?? '';
    // A path is the model's word: it may neither reach a prototype nor make a list of any length.
    if (key === '__proto__' || (Array.isArray(holder) && !(Number(key) <= holder.length))) return;
    const known = Object.hasOwn(holder, key) ? holder[key] : undefined;
    const next = steps[at + 1];
    if (!next) {
      const { stringValue: text, numberValue, boolValue } = partial;
      holder[key] = typeof text === 'string' ? asString(known) + text : (numberValue ?? boolValue ?? null);
    } else {
      holder[key] = typeof known === 'object' && known ? known : next[1] ? [] : {};
      holder = holder[key] as JsonObject;
    }
  }
}

/** A part without a name goes on with the call before it. */
function callsIn(parts: JsonObject[]): ToolCall[] {
  const calls: { id: string; name: string; args: JsonObject }[] = [];
  for (const { id, name, args, partialArgs } of asObjects(parts.map((part) => part['functionCall']))) {
    if (name) calls.push({ id: asString(id), name: asString(name), args: {} });
    const call = calls.at(-1);
    if (!call) continue;
    call.args = { ...call.args, ...asObject(args) };
    for (const partial of asObjects(partialArgs)) addArgument(call.args, partial);
  }
  return calls.map(({ id, name, args }, index) => ({
    id: id || `call_${Date.now()}_${index}`,
    name,
    arguments: stringifyExact(args),
  }));
}

/** Reads answers of the Gemini API. */
export const geminiAnswers: AnswerReader = {
  decode(payloads) {
    const candidates = payloads.flatMap((payload) =>
      candidatesOf(payload)
        .filter((candidate) => count(candidate['index']) === 0)
        .slice(0, 1),
    );
    const parts = candidates.flatMap(partsOf);
    const textOf = (thought: boolean): string =>
      parts.map((part) => ((part['thought'] === true) === thought ? asString(part['text']) : '')).join('');
    const toolCalls = callsIn(parts);
    const blocked = payloads.map(blockReasonOf).find(Boolean);
    const finished = candidates.findLast((candidate) => candidate['finishReason'])?.['finishReason'];
    const reason = blocked ?? (asString(finished) || 'STOP');
    const stop = toolCalls.length > 0 ? 'tool-calls' : blocked ? 'refusal' : stopOf(reason);
    // Each chunk's counts include those before it.
    const usage = asObjects(payloads.map((payload) => payload['usageMetadata'])).at(-1) ?? {};
    const reasoning = count(usage['thoughtsTokenCount']);
    return {
      content: [textOf(false)],
      reasoning: textOf(true),
      toolCalls,
      ...stopped(stop, reason, Object.keys(PLAIN_STOPS)),
      usage: {
        input: count(usage['promptTokenCount']) + count(usage['toolUsePromptTokenCount']),
        output: count(usage['candidatesTokenCount']) + reasoning,
        cached: count(usage['cachedContentTokenCount']),
        reasoning,
      },
    };
  },

  isWhole: (payloads) =>
    !hasError(payloads) &&
    payloads.some(
      (payload) =>
        blockReasonOf(payload) || candidatesOf(payload).some((candidate) => candidate['finishReason']),
    ),

  pieces(payloads) {
    // Parts have no index. A text runs until a part of another kind, and a call until the next name.
    const runs = new Map<number, { kind: string; number: number }>();
    const piecesOf = (part: JsonObject, index: number): Piece[] => {
      const { text, thought, functionCall: call } = part;
      const kind = typeof text === 'string' ? `text ${thought === true}` : 'other';
      const run = runs.get(index) ?? { kind, number: 0 };
      if (kind !== run.kind || asObject(call)['name']) run.number++;
      runs.set(index, { ...run, kind });
      const of = `${index} ${run.number}`;
      if (!isObject(call)) return piecesAt(part, ['text'], of);
      return asObjects(call['partialArgs']).flatMap((partial) =>
        piecesAt(partial, ['stringValue'], `${of} ${asString(partial['jsonPath'])}`),
      );
    };
    return payloads.map((payload) =>
      candidatesOf(payload).flatMap((candidate) =>
        partsOf(candidate).flatMap((part) => piecesOf(part, count(candidate['index']))),
      ),
    );
  },

  perEvent: ['usageMetadata', 'createTime'],
};
