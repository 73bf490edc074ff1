// What OpenCode 2 has made of its plugins, from our plugin's list and its own log.
import { textIn } from '../../files/text.js';
import { asObject, asObjects, asString, type JsonObject, parseJson, stringsIn } from '../../text/json.js';
import type { Diagnostic, Listing, Output, Part } from '../plugins.js';
import { LIST_COMMAND, listFileIn } from './lister.js';
import { fileBehind } from './stand-in.js';

interface LogLine {
  message: string;
  cause: string;
  /** What the list of plugins calls this fault. */
  ref: string | undefined;
}

function logIn(stderr: string): LogLine[] {
  return stderr.split('\n').map((line) => {
    const field = (key: string): string =>
      asString(parseJson(new RegExp(String.raw` ${key}=("(?:[^"\\]|\\.)*")`).exec(line)?.[1] ?? ''));
    const cause = field('cause').replace(/^Cause\(\[\w+\(([^]*)\)\]\)$/, '$1');
    return { message: field('message'), cause, ref: / ref=(\S+)/.exec(line)?.[1] };
  });
}

const codeFault = (message: string, file?: string): Diagnostic => ({
  severity: 'error',
  part: { kind: 'code' },
  message,
  file,
});

function failedToLoad(plugins: JsonObject[], log: LogLine[]): Diagnostic[] {
  return plugins.flatMap(({ source, state }) => {
    const { status, error, ref } = asObject(state);
    const file = fileBehind(asString(asObject(source)['path']));
    if (status !== 'failed' || !file) return [];
    const cause = log.find((line) => ref && line.ref === ref)?.cause ?? asString(error);
    return codeFault(`failed to load plugin: ${cause.replace(/\n +at .*/g, '')}`, file);
  });
}

/** What a hook or a listener throws is only logged. Its stack, where it has one, tells it from the CLI's own errors. */
function thrown(log: LogLine[]): Diagnostic[] {
  return log.flatMap(({ message, cause, ref }) => {
    const [words = '', frame = ''] = cause.split(/\n +at /);
    const file = /((?:\w:)?[\\/].*?):\d+:\d+\)?$/.exec(frame)?.[1];
    const isOfPlugin = file ? !/\$bunfs|~BUN/.test(file) : message === 'unhandled rejection';
    return isOfPlugin && !ref ? codeFault(words, file) : [];
  });
}

function serverIn({ name, status, command, url }: JsonObject): Listing {
  const { status: state, error } = asObject(status);
  if (state === 'disabled') return {};
  const part = { kind: 'mcp' as const, name: asString(name) };
  return {
    parts: [{ ...part, start: stringsIn(command ?? url), isUp: state === 'connected' }],
    // Of a program it tells only the exit code, so `check` is left to find out what that has printed.
    diagnostics: error && url ? [{ severity: 'error', part, message: asString(error) }] : [],
  };
}

export function readRun({ stderr }: Output, logDir: string): Listing {
  const list = asObject(parseJson(textIn(listFileIn(logDir))));
  const named = (kind: Part['kind'], names: unknown[]): Part[] =>
    stringsIn(names).map((name) => ({ kind, name }));
  const commands = asObjects(list['command']).map(({ name }) => name);
  const agents = asObjects(list['agent']).filter(({ hidden }) => !hidden);
  const servers = asObjects(list['servers']).map(serverIn);
  const log = logIn(stderr);
  return {
    parts: [
      ...named('command', commands).filter(({ name }) => name !== LIST_COMMAND),
      ...named(
        'subagent',
        agents.map(({ id }) => id),
      ),
      ...named('tool', [list['tool']]),
      ...asObjects(list['skill']).map(({ id, name, path: file }): Part => ({
        kind: 'skill',
        name: asString(id),
        aliases: [asString(name)],
        file: asString(file),
      })),
      ...servers.flatMap(({ parts = [] }) => parts),
    ],
    diagnostics: [
      ...failedToLoad(asObjects(list['plugin']), log),
      ...thrown(log),
      ...servers.flatMap(({ diagnostics = [] }) => diagnostics),
    ],
  };
}
