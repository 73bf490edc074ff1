// Codex says what it has made of a plugin, and of a hook's answer, only as an app server.
import { stripAnsi } from '../../libraries/lazy.js';
import { asObject, asObjects, asString, distinct, type JsonObject, stringsIn } from '../../text/json.js';
import { jsonLines, Messages } from '../plugin-talk.js';
import type {
  Conversation,
  Diagnostic,
  HookEnding,
  Listing,
  Output,
  Part,
  Purpose,
  Runner,
} from '../plugins.js';

const AS_SKILL = /^([^:]*:)source-command-/;
const SERVER_STATUS = 'mcpServer/startupStatus/updated';

/** `decision` answers each of its questions for permission. */
async function start(cli: Runner, decision = 'decline'): Promise<Messages> {
  // Only this log has what a server has printed.
  const env = { RUST_LOG: 'error,codex_rmcp_client=info' };
  const program = cli.spawn(['--dangerously-bypass-hook-trust', 'app-server'], { env });
  const messages = new Messages(program, { decision });
  await messages.call('initialize', { clientInfo: { name: 'fleetwright', version: '1' } });
  messages.send({ method: 'initialized' });
  return messages;
}

/** Its lists have an entry for each folder that was asked about, or for each model. */
const firstIn = (result: unknown): JsonObject => asObjects(asObject(result)['data'])[0] ?? {};

const ofPlugins = (list: unknown): JsonObject[] => asObjects(list).filter(({ pluginId }) => pluginId);

/** It lists `PreToolUse` as `preToolUse`. */
const eventOf = ({ eventName }: JsonObject): string =>
  asString(eventName).replace(/^./, (first) => first.toUpperCase());

export async function inspect(cli: Runner): Promise<Listing> {
  const messages = await start(cli);
  const skills = firstIn(await messages.call('skills/list', {}));
  const hooks = firstIn(await messages.call('hooks/list', {}));
  await messages.end();
  const parts = [
    ...asObjects(skills['skills']).map(({ name: given, path }): Part => {
      const name = asString(given);
      const own = { file: asString(path), call: `$${name}` };
      return AS_SKILL.test(name)
        ? { kind: 'command', name: name.replace(AS_SKILL, '$1'), aliases: [name], ...own }
        : { kind: 'skill', name, ...own };
    }),
    ...ofPlugins(hooks['hooks']).map((hook): Part => ({
      kind: 'hook',
      name: eventOf(hook),
      file: asString(hook['sourcePath']),
      hook: {
        type: asString(hook['handlerType']),
        command: asString(hook['command']),
        matcher: asString(hook['matcher']) || undefined,
      },
    })),
  ];
  const errors = [...asObjects(skills['errors']), ...asObjects(hooks['errors'])].map(
    ({ path, message }): Diagnostic => ({
      severity: 'error',
      message: asString(message),
      file: asString(path),
    }),
  );
  const warnings = stringsIn(hooks['warnings']).map((message): Diagnostic => ({
    severity: /^failed to /.test(message) ? 'error' : 'warning',
    message,
    file: /\/.*?\.json\b/.exec(message)?.[0],
  }));
  return { parts, hasAllHooks: 'hooks' in hooks, diagnostics: [...errors, ...warnings] };
}

const notices = (all: JsonObject[], wanted: string): JsonObject[] =>
  all.filter(({ method }) => method === wanted).map(({ params }) => asObject(params));

/** The last that it has said of each server. */
const serversIn = (all: JsonObject[]): JsonObject[] =>
  distinct(notices(all, SERVER_STATUS), ({ name }) => name);

export async function converse(cli: Runner, purpose: Purpose): Promise<Conversation> {
  // Even with no sandbox, it asks before a command such as `rm -rf`.
  const messages = await start(cli, ['tools', 'patches'].includes(purpose) ? 'accept' : 'decline');
  // For `readRun`, since the notice of a hook's end has only its place in this list.
  await messages.call('hooks/list', {});
  const mode =
    purpose === 'asking'
      ? { sandbox: 'read-only', approvalPolicy: 'on-request' }
      : { sandbox: 'danger-full-access' };
  // It offers apply_patch only to a model that it knows.
  const model = purpose === 'patches' ? firstIn(await messages.call('model/list', {}))['model'] : undefined;
  const { thread } = asObject(
    await messages.call('thread/start', { ...mode, model, config: { bypass_hook_trust: true } }),
  );
  const threadId = asObject(thread)['id'];
  const turn = async (method: string, params: JsonObject): Promise<void> => {
    const ended = messages.next(
      (message) =>
        message['method'] === 'turn/completed' && asObject(message['params'])['threadId'] === threadId,
    );
    if (await messages.call(method, { threadId, ...params })) await ended;
  };
  return {
    takesCommands: true,
    send: (text) => turn('turn/start', { input: [{ type: 'text', text }] }),
    compact: () => turn('thread/compact/start', {}),
    async end() {
      // A turn does not wait for a slow server.
      const isSettled = (): boolean =>
        serversIn(messages.received).every(({ status }) => status !== 'starting');
      if (!isSettled()) await messages.next(isSettled);
      return messages.end();
    },
  };
}

export function readRun({ stdout, stderr }: Output): Listing {
  const all = jsonLines(stdout);
  const servers = serversIn(all);
  const hooks = all.flatMap(({ result }) => asObjects(firstIn(result)['hooks']));
  const hookEndings = notices(all, 'hook/completed').flatMap((notice): HookEnding | [] => {
    const run = asObject(notice['run']);
    const errors = asObjects(run['entries']).filter(({ kind }) => kind === 'error');
    const hook = hooks.find(({ displayOrder }) => displayOrder === run['displayOrder']);
    if (run['status'] !== 'failed' || !hook) return [];
    return {
      event: eventOf(hook),
      command: asString(hook['command']),
      complaint: stringsIn(errors, 'text').join('\n'),
    };
  });
  const printed = [...stripAnsi(stderr).matchAll(/MCP server stderr \((.+?)\): (.*)/g)].map(
    ([, program, message = '']): Diagnostic => ({
      severity: 'error',
      message,
      part: { kind: 'mcp', program },
    }),
  );
  const failures = servers.flatMap(({ name, error }): Diagnostic | [] =>
    error ? { severity: 'error', message: asString(error), part: { kind: 'mcp', name: asString(name) } } : [],
  );
  return {
    parts: servers.map(({ name, status }) => ({
      kind: 'mcp',
      name: asString(name),
      isUp: status === 'ready',
    })),
    diagnostics: [...printed, ...failures],
    hookEndings,
  };
}
