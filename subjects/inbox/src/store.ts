import { randomUUID } from 'node:crypto';
import './quick-start.js';
import sqlite from 'node-sqlite3-wasm';

export type Status = 'pending' | 'claimed' | 'in_progress' | 'blocked' | 'done' | 'cancelled';

export interface Thread {
  id: string;
  created_by: string;
  assigned_to: string;
  status: Status;
}

export interface Message {
  kind: 'task' | 'event' | 'progress' | 'question' | 'answer' | 'result';
  author: string;
  body: string;
}

/** A failure with a name that a calling program can go by. */
export class InboxError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS threads (id TEXT PRIMARY KEY, created_by TEXT, assigned_to TEXT, status TEXT);
  CREATE TABLE IF NOT EXISTS messages (thread TEXT REFERENCES threads, kind TEXT, author TEXT, body TEXT);`;

/** The threads in one SQLite file. Any command may be the first, so each makes the tables. */
export class Store {
  readonly #db: sqlite.Database;

  constructor(file: string) {
    this.#db = new sqlite.Database(file);
    this.#db.exec('PRAGMA busy_timeout = 20000');
    this.#db.exec(SCHEMA);
  }

  close(): void {
    this.#db.close();
  }

  threads(): Thread[] {
    return this.#db.all('SELECT * FROM threads ORDER BY rowid') as unknown as Thread[];
  }

  show(id: string): { thread: Thread; messages: Message[] } {
    // The thread is read first, so its messages are at least as new as its status.
    const [thread] = this.#db.all('SELECT * FROM threads WHERE id = ?', id) as unknown as Thread[];
    if (!thread) throw new InboxError('not_found', `There is no thread ${id}.`);
    const messages = this.#db.all(
      'SELECT kind, author, body FROM messages WHERE thread = ? ORDER BY rowid',
      id,
    );
    return { thread, messages: messages as unknown as Message[] };
  }

  open(from: string, to: string, body: string): Thread {
    const id = `thr_${randomUUID().replaceAll('-', '')}`;
    return this.#transaction(id, { kind: 'task', author: from, body }, () => {
      this.#db.run("INSERT INTO threads VALUES (?, ?, ?, 'pending')", [id, from, to]);
    });
  }

  /** Adds a message and changes the thread in one step. `change` sees the thread under the write lock, and may refuse. */
  post(id: string, message: Message, change: (thread: Thread) => Partial<Thread>): Thread {
    return this.#transaction(id, message, () => {
      const { thread } = this.show(id);
      if (thread.status === 'done' || thread.status === 'cancelled') {
        throw new InboxError(thread.status, `The thread is ${thread.status}.`);
      }
      const { status, assigned_to } = { ...thread, ...change(thread) };
      this.#db.run('UPDATE threads SET status = ?, assigned_to = ? WHERE id = ?', [status, assigned_to, id]);
    });
  }

  #transaction(id: string, { kind, author, body }: Message, write: () => void): Thread {
    this.#db.exec('BEGIN IMMEDIATE');
    try {
      write();
      this.#db.run('INSERT INTO messages VALUES (?, ?, ?, ?)', [id, kind, author, body]);
      const { thread } = this.show(id);
      this.#db.exec('COMMIT');
      return thread;
    } catch (error) {
      this.#db.exec('ROLLBACK');
      throw error;
    }
  }
}
