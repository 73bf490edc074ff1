import { expect, test, tool } from 'fleetwright';
import { ASK, chat, node } from './support/programs.js';

const answerOf = async (response) => (await (await response).json()).choices[0].message;
const OFFER = { tools: [{ function: { name: 'look' } }] };
const user = (content) => ({ role: 'user', content });
const resultFor = (answer, content) => ({ role: 'tool', tool_call_id: answer.tool_calls[0].id, content });

test('the turn comes from the conversation, so a retry uses none up', async ({ model }) => {
  model
    .when({ user: /go/ })
    .call(tool.named('look', { at: 1 }))
    .say('seen');

  const first = await answerOf(chat(model.url, 'go', OFFER));
  const again = await answerOf(chat(model.url, 'go', OFFER));
  const second = await answerOf(chat(model.url, [user('go'), first, resultFor(first, 'x')]));

  expect(again.tool_calls[0].function).toEqual({ name: 'look', arguments: '{"at":1}' });
  expect(second).toMatchObject({ content: 'seen' });
  expect(model.requests.map((request) => request.turn)).toEqual([1, 1, 2]);
});

test('user is the prompt, whatever is put around and after it', async ({ model }) => {
  model.when({ user: 'reminder text' }, { optional: true }).say('wrong');
  model.when({ user: /^the prompt$/ }).say('right');
  const reminder = '<system-reminder>reminder text</system-reminder>';

  const answer = await answerOf(
    chat(model.url, [
      user([reminder, 'the prompt'].map((text) => ({ type: 'text', text }))),
      { role: 'system', content: 'later note' },
      user(reminder),
    ]),
  );

  expect(answer.content).toBe('right');
  await expect(model).toHaveReceived({ system: 'later note' });
});

test('side requests need no rule and are not counted', async ({ model }) => {
  const titleFormat = { type: 'json_schema', json_schema: { schema: { properties: { title: {} } } } };

  const statuses = await Promise.all([
    fetch(`${model.url}/api/hello`, { method: 'HEAD' }),
    fetch(`${model.url}/v1/models`),
    fetch(`${model.url}/v1/messages/count_tokens`, { method: 'POST', body: '{"messages":[]}' }),
    chat(model.url, 'name this', { response_format: titleFormat }),
  ]);

  expect(statuses.map((response) => response.status)).toEqual([200, 200, 200, 200]);
  expect(model.requests).toEqual([]);
  expect(model.usage.totalTokens).toBe(0);
});

test('a gate holds a stream in the middle', async ({ model }) => {
  const gate = model.gate();
  model.when({}).say(['before', gate, 'after']);
  const reader = (await chat(model.url, 'x', { stream: true })).body
    .pipeThrough(new TextDecoderStream())
    .getReader();
  await gate.reached();

  const held = (await reader.read()).value;
  gate.open();

  expect(held).toContain('before');
  expect(held).not.toContain('after');
  expect((await reader.read()).value).toContain('after');
});

test('fail counts attempts and uses no turn', async ({ model }) => {
  model.when({}).fail({ status: 429, times: 2, retryAfter: 3 }).say('through');

  const responses = [await chat(model.url, 'x'), await chat(model.url, 'x'), await chat(model.url, 'x')];

  expect(responses.map((response) => response.status)).toEqual([429, 429, 200]);
  expect(responses[0].headers.get('retry-after')).toBe('3');
});

test('each run has its own tokens, even side by side', async ({ model, workspace }) => {
  model.when('small').say('a', { usage: { input: 100, output: 30 } });
  model.when('large').say('b', { usage: { input: 1000, output: 300 } });

  const runs = await Promise.all(
    ['small', 'large'].map((prompt) => workspace.run(...node(`${ASK} ask('${prompt}')`))),
  );

  expect(runs[0].tokens).toEqual({
    inputTokens: 100,
    outputTokens: 30,
    totalTokens: 130,
    usageSource: 'gateway',
  });
  expect(runs[1].tokens.totalTokens).toBe(1300);
  expect(model.usage).toEqual({ inputTokens: 1100, outputTokens: 330, totalTokens: 1430 });
});

test('a mistake in a script is an error where it is written', ({ model }) => {
  expect(() => model.when({ usr: 'x' })).toThrow('did you mean "user"?');
  expect(() => model.when({}, { optional: true }).call({ name: 'x' })).toThrow(
    'call() takes one or more tool calls',
  );
  expect(() => model.when({}, { optional: true }).fail({ status: 200 })).toThrow('from 400 to 599');
});
