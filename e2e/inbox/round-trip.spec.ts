import { expect } from 'fleetwright';
import { args, REPLY_BODY, type Shown, type Thread } from './contract.js';
import { test } from './inbox.js';

const QUESTION = 'Should logging go to stdout or stderr?';
const ANSWER = 'Use stdout.';

/** The leader runs on the project's provider. In a mixed pair the worker runs on another. */
const WORKERS = { 'round trip': undefined, 'round trip with a mixed pair': 'pi' };

for (const [title, provider] of Object.entries(WORKERS)) {
  test(title, { tag: '@workflow' }, async ({ team, inbox }) => {
    const leader = await team.add('leader');
    const worker = await team.add('worker-a', { provider });
    inbox.script(leader, [
      () => args.init(),
      () => args.send('leader', 'worker-a', 'Choose where the logs go.'),
      (thread) => args.showWhen(thread, 'blocked'),
      (thread) => args.reply(thread, 'leader', ANSWER),
      (thread) => args.showWhen(thread, 'done'),
    ]);
    inbox.script(worker, [
      () => args.fetch('worker-a'),
      (thread) => args.claim(thread, 'worker-a'),
      (thread) => args.update(thread, 'worker-a', 'in_progress', 'Looking at the logger.'),
      (thread) => args.update(thread, 'worker-a', 'blocked', QUESTION),
      (thread) => args.waitReply(thread),
      (thread, output) =>
        args.done(thread, 'worker-a', `Logging follows the decision: ${REPLY_BODY.exec(output)?.[1]}`),
    ]);

    await team.run({
      leader: `${inbox.brief('leader')} Make the database, send worker-a one task about a logging choice, wait for its question, answer exactly "${ANSWER}", wait until the thread is done, and stop.`,
      'worker-a': `${inbox.brief('worker-a')} Wait for a task, claim it, report progress once, ask exactly "${QUESTION}" as a blocked update, wait for the reply, finish with a result that names the decision, and stop.`,
    });

    const { threads } = await inbox.run<{ threads: Thread[] }>(args.list('worker-a'));
    expect(threads).toMatchObject([{ status: 'done' }]);
    const { thread, messages } = await inbox.run<Shown>(args.show(threads[0]?.id ?? ''));
    expect(thread.status).toBe('done');
    expect(messages).toMatchObject([
      { kind: 'task', author: 'leader' },
      { kind: 'event', author: 'worker-a', body: 'thread claimed' },
      { kind: 'progress', author: 'worker-a' },
      { kind: 'question', author: 'worker-a', body: QUESTION },
      { kind: 'answer', author: 'leader', body: ANSWER },
      { kind: 'result', author: 'worker-a', body: expect.stringContaining('stdout') },
    ]);
  });
}
