// The judge's call, through the gateway.
import { text as readAll } from 'node:stream/consumers';
import { requestUpstream } from '../model/live/request.js';
import type { Question } from '../protocols/codec.js';
import { CODECS } from '../protocols/codecs.js';
import type { Protocol, Reply } from '../protocols/conversation.js';
import type { Home } from '../scenario/home.js';
import { asObject, parseJson } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import { waitUntil } from '../wait/wait.js';

/** The vendor is busy. A 502 is also the gateway's word for an upstream that is not there. */
const PASSING = [408, 429, 500, 503, 529];
const ATTEMPTS = 5;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 60_000;

const text = (maxLength: number) => ({ type: 'string', maxLength });

/** Ollama and llama.cpp can hold a model to this form, which a small one does not keep by itself. */
const HELD_TO_A_VERDICT = {
  temperature: 0,
  response_format: {
    type: 'json_schema',
    json_schema: {
      name: 'verdict',
      schema: {
        type: 'object',
        properties: { passed: { type: 'boolean' }, quote: text(400), reason: text(400) },
        required: ['passed', 'quote', 'reason'],
        additionalProperties: false,
      },
    },
  },
};

/** `Retry-After` has seconds or a date. */
function pauseMs(retryAfter = '', attempt: number): number {
  const asked = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(asked) ? FIRST_PAUSE_MS * 2 ** (attempt - 1) : Math.max(1, asked);
}

/** Node's `fetch` would give up on a slow model after five minutes. */
export async function askJudge(
  { model, judgeKey, lane }: Home,
  protocol: Protocol,
  question: Question,
): Promise<Reply | { failure: string }> {
  const { timeline } = model;
  const { local } = lane.realModel;
  const codec = CODECS[local ? 'openai-chat' : protocol];
  const { path, headers, body } = codec.smallestRequest(question);
  const options = { method: 'POST', headers: { ...headers, ...codec.authHeaders(judgeKey) } };
  const sent = Buffer.from(JSON.stringify({ ...body, ...(local && HELD_TO_A_VERDICT) }));
  for (let attempt = 1; ; attempt++) {
    const response = await requestUpstream(new URL(model.url + path), options, sent);
    const [status = 0, answer] = [response.statusCode, await readAll(response)];
    if (status < 300) return codec.decode([asObject(parseJson(answer))]);

    const timeout = pauseMs(response.headers['retry-after'], attempt);
    const mayRetry = PASSING.includes(status) && attempt < ATTEMPTS && timeout <= LONGEST_PAUSE_MS;
    if (mayRetry) await waitUntil({ holds: () => timeline.ended, wakeOn: [timeline.changed], timeout });
    if (mayRetry && !timeline.ended) continue;
    const times = attempt > 1 ? ` ${attempt} times, last` : '';
    return { failure: `the judge's call failed${times} with ${status}: ${shorten(answer, 300)}` };
  }
}
