// What the gateway reads in the answers of real providers, and of the servers that imitate them.
import { expect, test } from 'fleetwright';
import { payloadsOf, readWire } from '../helpers/model/gateway/wire.js';
import { CODECS } from '../helpers/protocols/codecs.js';
import { chunk, events } from './support/recordings.js';

const decode = (protocol, body) =>
  CODECS[protocol].decode(payloadsOf(readWire(body.trim ? body : JSON.stringify(body))));
const entry = (index, id, name, text) =>
  chunk({ tool_calls: [{ index, id, function: { name, arguments: text } }] });
const none = undefined;

const TWO_CALLS = {
  'no index': [
    entry(none, 'a', 'f', '{"n"'),
    entry(none, none, none, ':1}'),
    entry(none, 'b', 'f', '{"n":2}'),
  ],
  'one index': [entry(0, 'a', 'f', '{"n":1}'), entry(0, 'b', 'f', '{"n"'), entry(0, '', '', ':2}')],
  'one id': [entry(0, 'a', 'f', '{"n"'), entry(1, 'a', 'f', '{"n":2}'), entry(0, 'a', none, ':1}')],
  'one id and no index': [entry(none, 'a', 'f', '{"n":1}'), entry(none, 'a', 'f', '{"n":2}')],
  'a new id on each piece': [
    entry(0, 'a', 'f', '{"n"'),
    entry(0, 'b', none, ':1}'),
    entry(1, 'c', 'f', '{"n":2}'),
  ],
};

for (const [what, chunks] of Object.entries(TWO_CALLS)) {
  test(`two streamed calls with ${what} stay two`, () => {
    expect(decode('openai-chat', events(...chunks)).toolCalls).toMatchObject([
      { name: 'f', arguments: '{"n":1}' },
      { name: 'f', arguments: '{"n":2}' },
    ]);
  });
}

const message = (fields) => ({ choices: [{ message: fields, finish_reason: 'stop' }] });
const part = (functionCall) => ({ candidates: [{ content: { parts: [{ functionCall }] } }] });
const partial = (jsonPath, value) => part({ partialArgs: [{ jsonPath, ...value }] });

const READINGS = {
  'any character, any line end, and data on two lines': [
    'openai-chat',
    '\uFEFF: hi\rdata: {"choices":[{"delta":\r\ndata: {"content":"a\u2028b\u2029"}}]}',
    { content: ['a\u2028b\u2029'] },
  ],
  'content as parts': [
    'openai-chat',
    message({ content: [{ thinking: [{ text: 'hm' }] }, { text: 'hi' }] }),
    { content: ['hi'], reasoning: 'hm' },
  ],
  'a refusal': ['openai-chat', message({ refusal: 'No.' }), { content: ['No.'], stop: 'refusal' }],
  'a custom call': [
    'openai-chat',
    message({ tool_calls: [{ id: 'a', custom: { name: 'sql', input: 'select' } }] }),
    { toolCalls: [{ name: 'sql', arguments: 'select', freeform: true }] },
  ],
  'a paused turn': [
    'anthropic',
    { content: [], stop_reason: 'pause_turn' },
    { stop: 'end', stopDetail: 'pause_turn' },
  ],
  'iterations and cache writes': [
    'anthropic',
    {
      usage: {
        input_tokens: 2,
        output_tokens: 1,
        iterations: [
          {
            input_tokens: 500,
            output_tokens: 20,
            cache_creation_input_tokens: 30,
            cache_read_input_tokens: 4,
          },
          { input_tokens: 2, output_tokens: 1 },
        ],
      },
    },
    { usage: { input: 536, output: 21, cached: 4, cacheWrite: 30 } },
  ],
  'the built-in calls that the client runs': [
    'openai-responses',
    {
      output: [
        { type: 'apply_patch_call', call_id: 'a', operation: { path: 'x' } },
        { type: 'shell_call', call_id: 'hosted', action: {} },
        { type: 'shell_call_output', call_id: 'hosted' },
      ],
    },
    { toolCalls: [{ id: 'a', name: 'apply_patch', arguments: '{"path":"x"}' }], stop: 'tool-calls' },
  ],
  'a blocked prompt': [
    'gemini',
    { promptFeedback: { blockReason: 'OTHER' } },
    { stop: 'refusal', stopDetail: 'OTHER' },
  ],
  'arguments by path': [
    'gemini',
    events(
      part({ name: 'f' }),
      partial('$.to[0].city', { stringValue: 'Os' }),
      partial('$.to[0].city', { stringValue: 'lo' }),
      partial('$.days', { numberValue: 2 }),
      part({}),
    ),
    { toolCalls: [{ name: 'f', arguments: '{"to":[{"city":"Oslo"}],"days":2}' }] },
  ],
};

test('an answer that broke off is neither whole nor refused, and one that a filter stopped is refused', () => {
  const bodies = {
    anthropic: (stop_reason) => ({ content: [], stop_reason }),
    'openai-responses': (reason) => ({ output: [], incomplete_details: { reason } }),
    gemini: (finishReason) => ({ candidates: [{ finishReason }] }),
  };
  for (const [protocol, stop, words] of [
    ['anthropic', 'length', 'server_timeout schema_enforcement_failed'],
    ['openai-responses', 'length', 'max_messages steered reasoning_deadline_exceeded'],
    ['gemini', 'length', 'MALFORMED_FUNCTION_CALL CONTINUATION OTHER'],
    ['gemini', 'refusal', 'RECITATION PROHIBITED_CONTENT'],
  ])
    for (const stopDetail of words.split(' '))
      expect.soft(decode(protocol, bodies[protocol](stopDetail))).toMatchObject({ stop, stopDetail });
});

for (const [what, [protocol, body, reply]] of Object.entries(READINGS)) {
  test(`${protocol}: reads ${what}`, () => {
    expect(decode(protocol, body)).toMatchObject(reply);
  });
}
