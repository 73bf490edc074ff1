import fs from 'node:fs';
import path from 'node:path';
import { test as base, expect, type Gate, type Member, type ModelRequest, tool } from 'fleetwright';
import { exampleSubject, pathIn } from '../subject.js';
import { args, CLI, THREAD_ID } from './contract.js';

/** A turn's command, from the thread's id and all tool output so far. */
type Step = (thread: string, output: string) => string[];

interface Inbox {
  /** The start of a prompt: which skill, which role, which database. */
  brief(role: string): string;
  /** Has an agent run these commands through its own shell tool, one in each turn. */
  script(member: Member, steps: Step[], options?: { holdLast?: Gate }): void;
  /** Runs a command from the test itself. It must succeed. */
  run<Result>(words: string[]): Promise<Result>;
  /** Opens a thread from the test itself, and gives its id. */
  send(to: string, body: string): Promise<string>;
}

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export const test = base.extend<{ inbox: Inbox }>({
  keepOnFailure: true,

  inbox: async ({ team, workspace }, use) => {
    const source = pathIn('E2E_INBOX_SKILL') ?? path.join(exampleSubject('inbox'), '../..');
    // Git may ignore what was built.
    const include = [CLI, 'dist'].filter((name) => fs.existsSync(path.join(source, name)));
    const skill = team.addSkill(source, { include });
    const [cli, db] = [path.join(skill, CLI), workspace.file('coord.db').path];

    const inbox: Inbox = {
      brief: (role) =>
        `Use $inbox at ${skill} to act as ${role} on the SQLite database ${db}. Coordinate only through its CLI.`,
      script({ model, name }, steps, { holdLast } = {}) {
        const rule = model.when({ user: `act as ${name}` });
        for (const step of steps) {
          rule.reply(
            ({ toolResults }: ModelRequest) => {
              const output = toolResults.map((result) => result.text).join('\n');
              const words = step(THREAD_ID.exec(output)?.[0] ?? 'no-thread-id-was-printed', output);
              return tool.shell([cli, '--db', db, '--json', ...words].map(quoted).join(' '));
            },
            { gate: step === steps.at(-1) ? holdLast : undefined },
          );
        }
        rule.say('Finished.');
      },
      async run<Result>(words: string[]) {
        const { exitCode, stdout, stderr } = await workspace.run(cli, ['--db', db, '--json', ...words]);
        expect(exitCode, `inbox ${words[0]} succeeds ${exitCode ? stdout + stderr : ''}`.trim()).toBe(0);
        return JSON.parse(stdout) as Result;
      },
      async send(to, body) {
        await inbox.run(args.init());
        return THREAD_ID.exec(JSON.stringify(await inbox.run(args.send('leader', to, body))))?.[0] ?? '';
      },
    };
    await use(inbox);
  },
});
