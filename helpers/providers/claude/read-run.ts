// What Claude Code says of its plugins in a `stream-json` session and in its debug log.
import path from 'node:path';
import { textIn } from '../../files/text.js';
import { asObject, asObjects, asString, type JsonObject, parseJson, stringsIn } from '../../text/json.js';
import { jsonLines } from '../plugin-talk.js';
import type { Diagnostic, HookEnding, Listing, Output, Part, PartKind } from '../plugins.js';

export const DEBUG_LOG = 'debug.log';

function answerTo(request: string, messages: JsonObject[]): JsonObject {
  const answers = messages.map(({ response }) => asObject(response));
  return asObject(answers.find(({ request_id: id }) => id === request)?.['response']);
}

/** A server of a plugin is called `plugin:PLUGIN:SERVER`. */
const serverName = (name: string): string => name.replace(/^plugin:/, '');

function partsIn(messages: JsonObject[]): Part[] {
  const { commands, agents } = answerTo('initialize', messages);
  const start = messages.findLast(({ subtype }) => subtype === 'init') ?? {};
  const skills = stringsIn(start['skills']);
  return [
    ...asObjects(commands).map((command): Part => {
      const name = asString(command['name']);
      const aliases = stringsIn(command['aliases']).filter((alias) => alias.includes(':'));
      const kind = [name, ...aliases].some((one) => skills.includes(one)) ? 'skill' : 'command';
      return { kind, name, aliases, call: `/${name}` };
    }),
    ...stringsIn(agents, 'name').map((name): Part => ({ kind: 'subagent', name })),
    ...asObjects(start['mcp_servers']).map(({ name, status }): Part => ({
      kind: 'mcp',
      name: serverName(asString(name)),
      isUp: status === 'connected',
    })),
    ...asObjects(answerTo('get_hooks_listing', messages)['hooks'])
      .filter(({ source }) => source === 'pluginHook')
      .map(({ event, type, commandText, matcher, condition, pluginName }): Part => {
        const [command, only, when] = [commandText, matcher, condition].map(
          (text) => asString(text) || undefined,
        );
        return {
          kind: 'hook',
          name: asString(event),
          plugin: asString(pluginName).split('@')[0],
          hook: { type: asString(type), command, matcher: only, condition: when },
        };
      }),
  ];
}

/** An entry that has several lines is written as a JSON string. */
function entriesIn(log: string): string[] {
  return [...log.matchAll(/^\S+ (\[[A-Z]+\]) (.*)$/gm)].map(
    ([, level, text = '']) => `${level} ${(text.startsWith('"') && asString(parseJson(text))) || text}`,
  );
}

const about = (kind: PartKind, name: string | undefined, message = ''): Listing => ({
  diagnostics: [{ severity: 'error', message, part: { kind, name: name && serverName(name) } }],
});

const started = (kind: PartKind, name = '', isUp = true): Listing => ({
  parts: [{ kind, name: serverName(name), isUp }],
});

const warning = (message = '', more: Partial<Diagnostic> = {}): Listing => ({
  diagnostics: [{ severity: 'warning', message, ...more }],
});

/** The first that matches an entry of the log reads it. */
const ENTRIES: [RegExp, (found: string[]) => Listing][] = [
  [/^\[ERROR\] MCP server "([^"]+)" (?:Server stderr: )?([^]*)/, ([name, said]) => about('mcp', name, said)],
  [
    /^\[DEBUG\] MCP server "([^"]+)": ((?:HTTP |SSE )?Connection failed[^]*|.*\b[Aa]uth.* required.*)/,
    ([name, said]) => about('mcp', name, said),
  ],
  [/^\[ERROR\] LSP server (\S+) ((?:failed|crashed)[^]*)/, ([name, said]) => about('lsp', name, said)],
  [/^\[DEBUG\] LSP server instance started: (\S+)/, ([name]) => started('lsp', name)],
  [
    /^\[DEBUG\] Registered diagnostics handler for (\S+)/,
    ([name = '']) => ({ parts: [{ kind: 'lsp', name: serverName(name) }] }),
  ],
  [
    /^\[ERROR\] [^\s:]+: (hooks module did not load:[^]*|\S+ hook skipped: threw[^]*)/,
    ([said]) => about('code', undefined, said),
  ],
  [
    /^\[WARN\] Plugin \w+ file (.+?\.md) ([^]*)/,
    ([file, said]) =>
      warning(`It ${said}`, {
        file,
        code: /not recognize|is ignored/.test(said ?? '') ? 'ignored-key' : undefined,
      }),
  ],
  [
    /^\[(?:DEBUG|ERROR)\] (?:Hook |Hooks: )?[^]*?(Hook JSON output validation failed[^\n]*)\n+The hook's output was: ([^]*?)\n\nExpected schema/,
    ([complaint, stdout]) => ({ hookEndings: [{ complaint, stdout }] }),
  ],
  [
    /^\[ERROR\] Hook \S+ \((\w+)\) error: status code 0\nstdout:\n([^]*?)\nstderr:\n([^\n]*)/,
    ([event, stdout, complaint]) => ({ hookEndings: [{ event, stdout, complaint }] }),
  ],
];

/** The words of a failure follow the line that names the hook. */
function endingsIn(entries: string[]): HookEnding[] {
  return entries.flatMap((entry, index) => {
    const [, event, command, code] =
      /^\[DEBUG\] Hooks: (\w+)\S* \[([^]*)\] \(plugin \S+\) finished with status (\d+)/.exec(entry) ?? [];
    if (!event) return [];
    const said = /^\[ERROR\] Hook \S+ \(\w+\) error: [^]*?\nstderr:\n([^]*)/.exec(entries[index + 1] ?? '');
    return { event, command, exitCode: Number(code), complaint: said?.[1]?.split('\n\nThe hook', 1)[0] };
  });
}

export function readRun({ stdout }: Output, logDir: string): Listing {
  const messages = jsonLines(stdout);
  const entries = entriesIn(textIn(path.join(logDir, DEBUG_LOG)));
  const found = entries.flatMap((entry) => {
    const [pattern, read] = ENTRIES.find(([one]) => one.test(entry)) ?? [];
    return read?.(pattern?.exec(entry)?.slice(1) ?? []) ?? [];
  });
  return {
    parts: [...partsIn(messages), ...found.flatMap(({ parts = [] }) => parts)],
    hasAllHooks: 'hooks' in answerTo('get_hooks_listing', messages),
    diagnostics: found.flatMap(({ diagnostics = [] }) => diagnostics),
    hookEndings: [...endingsIn(entries), ...found.flatMap(({ hookEndings = [] }) => hookEndings)],
  };
}
