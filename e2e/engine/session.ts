import path from 'node:path';
import {
  test as base,
  type EventClient,
  exampleSubject,
  expect,
  readSettings,
  type ServiceEvent,
} from 'fleetwright';
import { event, files, ready, routes, send } from './contract.js';

export interface Session {
  id: string;
  events: EventClient;
  /** Sends a message, and gives the event that completes its response. */
  say(content: string): Promise<ServiceEvent | undefined>;
  /** Sends a slash command, and gives its result. */
  command(name: string): Promise<unknown>;
}

const RESPONSE_TIMEOUT_MS = 50_000;

export const test = base.extend<{ openSession: (mode?: 'otr') => Promise<Session>; session: Session }>({
  sharedService: [
    async ({}, use, { config }) => {
      const command =
        readSettings().pathIn('E2E_ENGINE_BIN') ??
        exampleSubject('engine', path.dirname(config.configFile ?? ''));
      await use({ name: 'engine', command, files, ready });
    },
    { scope: 'worker' },
  ],

  openSession: ({ service }, use) =>
    use(async (mode) => {
      const { id } = (await (await service.request.post(routes.sessions, { data: { mode } })).json()) as {
        id: string;
      };
      const events = await service.websocket(routes.events);
      const exchange = async (message: object, ending: string): Promise<ServiceEvent | undefined> => {
        await events.send(message);
        const isEnd = ({ type }: ServiceEvent): boolean => type === ending || type === event.error;
        const last = (await events.collectUntil(isEnd, { timeout: RESPONSE_TIMEOUT_MS })).at(-1);
        expect(last).toMatchObject({ type: ending, sessionId: id });
        return last;
      };
      return {
        id,
        events,
        say: (content) => exchange(send.message(id, content), event.complete),
        command: async (name) => (await exchange(send.command(id, name), event.commandResult))?.['result'],
      };
    }),

  session: async ({ openSession }, use) => use(await openSession()),
});
