// What this suite expects of the inbox CLI beyond its commands' names: flags, JSON fields and error codes. To run the
// suite on another skill, adapt this file.

export const CLI = 'assets/inbox';
export const THREAD_ID = /thr_[0-9a-f]{32}/;
/** A task sent to this name is for whoever claims it. */
export const ANYONE = 'anyone';

export interface Thread {
  id: string;
  assigned_to: string;
  status: string;
}

export interface Shown {
  thread: Thread;
  messages: { kind: string; author: string; body: string }[];
}

export const errors = {
  taken: 'already_claimed',
  timeout: '"error":"timeout"',
  cancelled: '"error":"cancelled"',
};

/** The answer's text in the output of wait-reply. */
export const REPLY_BODY = /"kind":"answer".*?"body":"([^"]*)"/;

const as = (command: string, thread: string, agent: string, ...rest: string[]): string[] => [
  command,
  '--thread',
  thread,
  '--agent',
  agent,
  ...rest,
];

/** The arguments of each command, after `--db <file> --json`. */
export const args = {
  init: (): string[] => ['init'],
  send: (from: string, to: string, body: string): string[] => [
    'send',
    '--from',
    from,
    '--to',
    to,
    '--body',
    body,
  ],
  fetch: (agent: string): string[] => ['fetch', '--agent', agent, '--wait', '25'],
  claim: (thread: string, agent: string): string[] => as('claim', thread, agent),
  update: (thread: string, agent: string, status: string, body: string): string[] =>
    as('update', thread, agent, '--status', status, '--body', body),
  reply: (thread: string, agent: string, body: string): string[] =>
    as('reply', thread, agent, '--body', body),
  waitReply: (thread: string, seconds = 25): string[] => [
    'wait-reply',
    '--thread',
    thread,
    '--timeout',
    `${seconds}`,
  ],
  done: (thread: string, agent: string, body: string): string[] => as('done', thread, agent, '--body', body),
  cancel: (thread: string, agent: string): string[] => as('cancel', thread, agent),
  show: (thread: string): string[] => ['show', '--thread', thread],
  showWhen: (thread: string, status: string): string[] => [
    'show',
    '--thread',
    thread,
    '--until',
    status,
    '--timeout',
    '25',
  ],
  list: (agent: string): string[] => ['list', '--assigned-to', agent],
};
