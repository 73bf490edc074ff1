import { expect } from 'fleetwright';
import { ANYONE, args, errors, type Shown } from './contract.js';
import { test } from './inbox.js';

test('two workers race for one claim and one wins', { tag: '@scripted' }, async ({ team, inbox }) => {
  const id = await inbox.send(ANYONE, 'Tidy the logs.');
  const workers = [await team.add('worker-a'), await team.add('worker-b')];
  // Both are held just before they claim, and are let go together.
  const gates = workers.map((worker) => {
    const gate = worker.model.gate();
    inbox.script(worker, [() => args.fetch(worker.name), (thread) => args.claim(thread, worker.name)], {
      holdLast: gate,
    });
    return gate;
  });

  const running = team.run({ 'worker-a': inbox.brief('worker-a'), 'worker-b': inbox.brief('worker-b') });
  await Promise.race([running, Promise.all(gates.map((gate) => gate.reached()))]);
  for (const gate of gates) gate.open();
  await running;

  const { thread, messages } = await inbox.run<Shown>(args.show(id));
  expect(messages.filter(({ kind }) => kind === 'event')).toMatchObject([{ author: thread.assigned_to }]);
  const loser = workers.find(({ name }) => name !== thread.assigned_to);
  expect(loser?.model.requests.at(-1)?.toolResults.at(-1)?.text).toContain(errors.taken);
});

const untilBlocked = [
  (): string[] => args.fetch('worker-a'),
  (thread: string): string[] => args.claim(thread, 'worker-a'),
  (thread: string): string[] => args.update(thread, 'worker-a', 'blocked', 'Which one?'),
];

test('wait-reply times out', { tag: '@scripted' }, async ({ team, inbox }) => {
  const id = await inbox.send('worker-a', 'Pick one.');
  const worker = await team.add('worker-a');
  inbox.script(worker, [...untilBlocked, (thread) => args.waitReply(thread, 0.2)]);

  await team.run({ 'worker-a': inbox.brief('worker-a') });

  await expect(worker.model).toHaveReceived({ toolResult: errors.timeout });
  expect((await inbox.run<Shown>(args.show(id))).thread.status).toBe('blocked');
});

test(
  'a cancelled thread ends the wait and cannot be finished',
  { tag: '@scripted' },
  async ({ team, inbox }) => {
    const id = await inbox.send('worker-a', 'Pick one.');
    const [leader, worker] = [await team.add('leader'), await team.add('worker-a')];
    inbox.script(leader, [() => args.showWhen(id, 'blocked'), (thread) => args.cancel(thread, 'leader')]);
    inbox.script(worker, [
      ...untilBlocked,
      (thread) => args.waitReply(thread),
      (thread) => args.done(thread, 'worker-a', 'Did it anyway.'),
    ]);

    await team.run({ leader: inbox.brief('leader'), 'worker-a': inbox.brief('worker-a') });

    await expect(worker.model).toHaveReceived({ turn: 5, toolResult: errors.cancelled });
    const { thread, messages } = await inbox.run<Shown>(args.show(id));
    expect(thread.status).toBe('cancelled');
    expect(messages.map(({ kind }) => kind)).not.toContain('result');
  },
);
