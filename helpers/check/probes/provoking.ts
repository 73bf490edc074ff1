// Calls that are derived from a hook's event, matcher and condition, and that do no harm.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../files/paths.js';
import { tool } from '../../model/tools/tool.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import { contextOf } from '../../providers/offered.js';
import type { Provider } from '../../providers/provider.js';
import type { ToolKind } from '../../providers/tools.js';
import { asNumber, asObject, asObjects, type JsonObject, stringsIn } from '../../text/json.js';
import { admits, admitsKind, COMMON_KINDS } from '../matcher.js';
import type { SeenPart } from '../observation.js';
import { freshName, readAndEditProbes, writeProbe } from './harmless.js';
import type { Probe } from './probe.js';

type Call = Omit<Probe, 'role'> & { isHeld?: boolean };

interface Setting {
  provider: Provider;
  projectDir: string;
  first: ModelRequest;
  parts: SeenPart[];
  /** A hook of ours can keep a call from running. */
  canHold: boolean;
}

/** These only look, or keep a list of the session's own. */
const ONLY_LOOKS =
  /^(grep|glob|ls|list_directory|search_file_content|grep_search|read_many_files|todo_?write|write_todos|task(create|list)|toolsearch|update_plan)$/i;

/** The tools that a request offers, at once or through a search. */
export const toolsOffered = (request: ModelRequest): string[] => [
  ...new Set([
    ...request.tools,
    ...(/deferred tools are now available.*\n+((?:[\w.-]+\n?)+)/
      .exec(contextOf(request))?.[1]
      ?.match(/\S+/g) ?? []),
    ...(contextOf(request).match(/(?<=^|^- ")mcp__[\w.-]+(?=$|")/gm) ?? []),
  ]),
];

/** The least that a schema takes. */
function sampleFor(schema: JsonObject, name = ''): unknown {
  const [first] = asObjects(schema['anyOf'] ?? schema['oneOf']);
  if ('enum' in schema || 'const' in schema) return [schema['enum'] ?? schema['const']].flat()[0];
  const type = String([schema['type']].flat()[0]).toLowerCase();
  if (type === 'undefined' && first) return sampleFor(first, name);
  if (type === 'array')
    return Array.from({ length: asNumber(schema['minItems']) || 1 }, () =>
      sampleFor(asObject(schema['items'])),
    );
  if (type === 'boolean') return false;
  if (type === 'number' || type === 'integer') return asNumber(schema['minimum']) || 1;
  if (type === 'string')
    return /ur[il]/i.test(`${name} ${String(schema['format'])}`)
      ? 'https://example.invalid/'
      : /path|dir/i.test(name)
        ? '.'
        : 'check';
  const properties = asObject(schema['properties']);
  return Object.fromEntries(
    stringsIn(schema['required']).map((key) => [key, sampleFor(asObject(properties[key]), key)]),
  );
}

/** The search after which a CLI offers a tool, if it needs one. */
export function searchFor(name: string, { tools }: Provider, first: ModelRequest): Omit<Probe, 'role'>[] {
  const search = tools?.search?.({ name, input: {} }, first);
  return search
    ? [{ kind: 'other', label: `a search for ${name}`, call: () => tool.named(search.name, search.input) }]
    : [];
}

function namedCalls(name: string, { provider, first }: Setting): Call[] {
  const call: Call = {
    kind: 'other',
    label: `a call of ${name}`,
    isHeld: !ONLY_LOOKS.test(name),
    call({ toolDefinitions }) {
      const schema = toolDefinitions.find((one) => one.name === name)?.schema ?? {};
      return tool.named(name, asObject(sampleFor(schema)));
    },
  };
  // Its schema comes only with the search.
  return first.tools.includes(name) ? [call] : [...searchFor(name, provider, first), call];
}

const shellCall = (command: string): Call => ({
  kind: 'shell',
  label: `\`${command}\``,
  call: () => tool.shell(command),
});

const subagentCall = (name?: string): Call => ({
  kind: 'subagent',
  label: 'a task for a sub-agent',
  call: () => tool.subagent('Say that all is well.', name ? { name } : {}),
});

/** A condition such as `Bash(git commit:*)` or `Edit(src/*.ts)`. */
function forCondition(condition: string, { projectDir }: Setting): Call[] {
  const [, name = '', pattern = '*'] = /^(\w+)(?:\((.*)\))?$/s.exec(condition.trim()) ?? [];
  const kind = COMMON_KINDS.find((one) => name && admitsKind(name, one));
  const example = pattern
    .replace(/:\*$/, '')
    .replace(/\*\*\//g, '')
    .replace(/\{([^,}]*)[^}]*\}/g, '$1')
    .replace(/\*+/g, 'x');
  if (!kind || !/^[\w ./:=@+-]+$/.test(example)) return [];
  if (kind === 'shell') {
    // The command stands where the CLI sees it, and where the shell never comes.
    const mark = freshName();
    const hadEffect = (): boolean => fs.existsSync(path.join(projectDir, mark));
    return [{ ...shellCall(`true || ${example}; touch ${mark}`), hadEffect }];
  }
  const file = path.join(projectDir, example);
  if (
    !isWithin(projectDir, file) ||
    /^\/\/|(^|\/)\.git(\/|$)/.test(example) ||
    fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()
  )
    return [];
  const relative = path.relative(projectDir, file);
  if (kind === 'write') fs.rmSync(file, { force: true });
  return kind === 'write' ? [writeProbe(projectDir, relative)] : readAndEditProbes(projectDir, relative);
}

/** Whether the common calls leave a hook before tools unprovoked, so that one may have to be held. */
export const needsOtherTool = ({ hook }: SeenPart): boolean =>
  hook?.event === 'beforeTool' &&
  ![...COMMON_KINDS, 'subagent' as ToolKind].some((kind) => admitsKind(hook.matcher, kind));

function forMatcher({ hook }: SeenPart, setting: Setting): Call[] {
  const { matcher, event } = hook ?? {};
  if (COMMON_KINDS.some((kind) => admitsKind(matcher, kind))) return [];
  if (admitsKind(matcher, 'subagent')) return [subagentCall()];
  const all = toolsOffered(setting.first).filter(
    (name) => admits(matcher, name) || admits(matcher, name.replace('.', '__')),
  );
  const name =
    all.find((one) => ONLY_LOOKS.test(one)) ??
    (event === 'beforeTool' && setting.canHold ? all[0] : undefined);
  return name ? namedCalls(name, setting) : [];
}

/** By the CLI's own name of an event that has no portable one. */
const EVENTS: [RegExp, (part: SeenPart, setting: Setting) => Call[]][] = [
  [
    /ToolUseFailure$/i,
    () => [
      shellCall('ls no-such-file'),
      { kind: 'read', label: 'a read of a missing file', call: () => tool.read('no-such-file') },
    ],
  ],
  [
    /^subagent/i,
    ({ hook }, { parts }) => {
      const own =
        hook?.matcher && parts.find(({ kind, name }) => kind === 'subagent' && hook.matcher?.includes(name));
      return [subagentCall(own ? own.name : /^\w+$/.exec(hook?.matcher ?? '')?.[0])];
    },
  ],
];

function callsFor(part: SeenPart, setting: Setting): Call[] {
  const { event, ownEvent = '', condition } = part.hook ?? {};
  if (event === 'beforeTool' || event === 'afterTool')
    return condition ? forCondition(condition, setting) : forMatcher(part, setting);
  return EVENTS.find(([pattern]) => pattern.test(ownEvent))?.[1](part, setting) ?? [];
}

/** What these hooks need beyond the harmless calls. */
export function provokingProbes(hooks: SeenPart[], setting: Setting): Probe[] {
  return hooks.flatMap((part) =>
    callsFor(part, setting).map(({ isHeld, ...call }): Probe => ({
      ...call,
      role: isHeld ? 'held' : 'provoking',
      about: part.id,
    })),
  );
}
