import { test as base, type EventClient, expect, type RunResult, type ServiceEvent } from 'fleetwright';
import { exampleSubject, pathIn } from '../subject.js';
import { commandLine, event, files, type Mode, ready, routes, send, type Status } from './contract.js';

interface Session {
  id: string;
  events: EventClient;
  /** Sends a message, and gives the event that completes its response. */
  say(content: string): Promise<ServiceEvent | undefined>;
  /** Sends a slash command, and gives the text of its result. */
  command(name: string): Promise<unknown>;
}

const RESPONSE_TIMEOUT_MS = 50_000;

interface Fixtures {
  openSession: (mode?: Mode) => Promise<Session>;
  session: Session;
  /** Runs another command of the engine's, in the server's workspace. */
  runEngine: (args: string[]) => Promise<RunResult>;
  /** The absolute path of a file in the server's workspace. */
  pathOf: (name: string) => string;
}

const engineFile = (): string => pathIn('E2E_ENGINE_BIN') ?? exampleSubject('engine');

/** Asked once in each worker. */
let status: Status | undefined;

export const test = base.extend<Fixtures>({
  sharedService: [
    async ({}, use) => {
      await use({
        name: 'engine',
        command: engineFile(),
        args: commandLine.serve,
        files,
        ready,
      });
    },
    { scope: 'worker' },
  ],

  service: async ({ service }, use, testInfo) => {
    const { sandbox } = (status ??= (await (await service.request.get(routes.status)).json()) as Status);
    testInfo.skip(
      sandbox.mode === 'none',
      `the engine's agent starts only in a sandbox, and this kernel has none: ${sandbox.reason}`,
    );
    await use(service);
  },

  openSession: ({ service }, use) =>
    use(async (mode = 'normal') => {
      const { id } = (await (await service.request.post(routes.sessions, { data: { mode } })).json()) as {
        id: string;
      };
      const events = await service.websocket(routes.events);
      const exchange = async (message: object, ending: string): Promise<ServiceEvent | undefined> => {
        await events.send(message);
        const isEnd = ({ type }: ServiceEvent): boolean => type === ending || type === event.error;
        const last = (await events.collectUntil(isEnd, { timeout: RESPONSE_TIMEOUT_MS })).at(-1);
        expect(last).toMatchObject({ type: ending, session_id: id });
        return last;
      };
      return {
        id,
        events,
        say: (content) => exchange(send.message(id, content, mode), event.complete),
        command: async (name) => (await exchange(send.command(id, name), event.commandResult))?.['text'],
      };
    }),

  runEngine: ({ service }, use) => use((args) => service.workspace.run(engineFile(), args)),

  pathOf: ({ service }, use) => use((name) => service.workspace.file(name).path),

  session: async ({ openSession }, use) => use(await openSession()),
});
