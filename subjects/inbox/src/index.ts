import { setTimeout as delay } from 'node:timers/promises';
import { inspect, parseArgs } from 'node:util';
import { InboxError, type Message, Store, type Thread } from './store.js';

const POLL_MS = 50;
const TEXT_FLAGS = [
  'db',
  'from',
  'to',
  'body',
  'agent',
  'thread',
  'status',
  'wait',
  'timeout',
  'until',
  'assigned-to',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  strict: false,
  options: {
    json: { type: 'boolean' },
    ...Object.fromEntries(TEXT_FLAGS.map((name) => [name, { type: 'string' }])),
  },
});
const flags = values as Record<string, string | undefined>;

function need(name: string): string {
  const value = flags[name];
  if (typeof value !== 'string') throw new InboxError('usage', `--${name} is required.`);
  return value;
}

/** Looks until there is something, for as many seconds as the flag says. */
async function poll<T>(flag: string, byDefault: number, look: () => T | undefined): Promise<T | undefined> {
  const seconds = Number(flags[flag] ?? byDefault);
  if (!(seconds >= 0)) throw new InboxError('usage', `--${flag} takes seconds.`);
  const deadline = Date.now() + seconds * 1000;
  let found = look();
  for (; found === undefined && Date.now() < deadline; found = look()) await delay(POLL_MS);
  return found;
}

async function waitFor<T>(
  store: Store,
  what: string,
  look: (state: ReturnType<Store['show']>) => T | undefined,
): Promise<T> {
  const found = await poll('timeout', 60, () => {
    const state = store.show(need('thread'));
    const result = look(state);
    if (!result && state.thread.status === 'cancelled')
      throw new InboxError('cancelled', 'The thread is cancelled.');
    return result;
  });
  if (found === undefined) throw new InboxError('timeout', `Timed out waiting for ${what}.`);
  return found;
}

const isFor = (agent: string, { assigned_to }: Thread): boolean => [agent, 'anyone'].includes(assigned_to);

function post(
  store: Store,
  kind: Message['kind'],
  body: string,
  change: (thread: Thread) => Partial<Thread>,
): object {
  return { thread: store.post(need('thread'), { kind, author: need('agent'), body }, change) };
}

/** A change that only the agent who claimed the thread may make. */
const asOwner =
  (status: Thread['status']) =>
  (thread: Thread): Partial<Thread> => {
    if (thread.status !== 'pending' && thread.assigned_to === need('agent')) return { status };
    throw new InboxError('not_claimed', 'Claim the thread first.');
  };

const COMMANDS: Record<string, (store: Store) => object | Promise<object>> = {
  init: () => ({ db: need('db') }),

  send: (store) => ({ thread: store.open(need('from'), need('to'), need('body')) }),

  async fetch(store) {
    const threads = await poll('wait', 0, () => {
      const pending = store
        .threads()
        .filter((thread) => thread.status === 'pending' && isFor(need('agent'), thread));
      return pending.length > 0 ? pending : undefined;
    });
    return {
      threads: (threads ?? []).map((thread) => ({
        ...thread,
        task: store.show(thread.id).messages[0]?.body,
      })),
    };
  },

  claim: (store) =>
    post(store, 'event', 'thread claimed', (thread) => {
      if (thread.status === 'pending' && isFor(need('agent'), thread))
        return { status: 'claimed', assigned_to: need('agent') };
      throw new InboxError('already_claimed', `The thread belongs to ${thread.assigned_to}.`);
    }),

  update(store) {
    const status = need('status');
    if (status !== 'in_progress' && status !== 'blocked')
      throw new InboxError('usage', '--status is in_progress or blocked.');
    return post(store, status === 'blocked' ? 'question' : 'progress', need('body'), asOwner(status));
  },

  reply: (store) =>
    post(store, 'answer', need('body'), ({ status }) =>
      status === 'blocked' ? { status: 'in_progress' } : {},
    ),

  'wait-reply': async (store) => ({
    message: await waitFor(store, 'a reply', ({ messages }) => {
      const asked = messages.findLastIndex(({ kind }) => kind === 'question');
      return messages.slice(asked + 1).find(({ kind }) => kind === 'answer');
    }),
  }),

  done: (store) => post(store, 'result', need('body'), asOwner('done')),

  cancel: (store) => post(store, 'event', 'thread cancelled', () => ({ status: 'cancelled' })),

  list: (store) => ({
    threads: store
      .threads()
      .filter(({ assigned_to }) => assigned_to === (flags['assigned-to'] ?? assigned_to)),
  }),

  show: (store) =>
    waitFor(store, `the status ${flags['until']}`, (state) =>
      state.thread.status === (flags['until'] ?? state.thread.status) ? state : undefined,
    ),
};

const print = (value: object): void =>
  console.log(values['json'] ? JSON.stringify(value) : inspect(value, { depth: 4 }));

let store: Store | undefined;
try {
  const [name = ''] = positionals;
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw new InboxError('usage', `Give one of: ${Object.keys(COMMANDS).join(', ')}.`);
  const unknown = Object.keys(flags).find((flag) => flag !== 'json' && !TEXT_FLAGS.includes(flag));
  if (unknown) throw new InboxError('usage', `There is no flag --${unknown}.`);
  store = new Store(need('db'));
  print({ ok: true, ...(await command(store)) });
} catch (error) {
  print({
    ok: false,
    error: error instanceof InboxError ? error.code : 'failed',
    message: (error as Error).message,
  });
  process.exitCode = 1;
} finally {
  store?.close();
}
