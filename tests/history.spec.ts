import fc from 'fast-check';
import { expect, test } from 'fleetwright';
import { RequestHistory } from '../helpers/model/requests/history.js';
import { openaiChat } from '../helpers/protocols/openai-chat.js';
import { toRequest } from '../helpers/protocols/request.js';

const exchange = (id) => [
  { role: 'assistant', tool_calls: [{ id, function: { name: 'run', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: id, content: `result of ${id}` },
];
const turns = (name, count) =>
  Array.from({ length: count }, (_, index) => exchange(`${name}${index}`)).flat();

function requestOf(messages) {
  const body = structuredClone({ messages: [{ role: 'user', content: 'go' }, ...messages] });
  return toRequest('openai-chat', openaiChat.parse(body, new URL('http://gateway')), body);
}

const EDITS = {
  grow: (messages, step) => [...messages, ...exchange(`new${step}`)],
  retry: (messages) => messages,
  shorten: (messages) => messages.slice(0, -6),
  slide: (messages) => [...messages.slice(0, 2), ...messages.slice(4)],
  rewrite: (messages, step) => messages.with(21, { ...messages[21], content: `pruned ${step}` }),
};

test('every kept request still reads as it came, however conversations change and interleave', () => {
  const steps = fc.array(fc.tuple(fc.nat(1), fc.constantFrom(...Object.values(EDITS))), { maxLength: 12 });
  fc.assert(
    fc.property(steps, (given) => {
      const history = new RequestHistory();
      const conversations = [turns('a', 102), turns('b', 50)];
      const sent = given.map(
        ([which, edit], step) => (conversations[which] = edit(conversations[which], step)),
      );

      const kept = sent.map((messages) => history.keep(requestOf(messages)));

      expect(JSON.stringify(kept)).toBe(JSON.stringify(sent.map(requestOf)));
    }),
    { seed: 13, numRuns: 60 },
  );
});

test('a request shares what an earlier one of its conversation had', () => {
  const history = new RequestHistory();

  const [first, , second] = [turns('a', 60), turns('b', 60), turns('a', 61)].map((messages) =>
    history.keep(requestOf(messages)),
  );

  expect(second.messages[7]).toBe(first.messages[7]);
  expect(second.body.messages[7]).toBe(first.body.messages[7]);
});
