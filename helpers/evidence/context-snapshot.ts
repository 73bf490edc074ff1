// The file of `toMatchContext`. What the model sees is indented, so a line at the margin is always a heading.
import type { Message, ModelRequest } from '../protocols/conversation.js';
import { typedText } from '../protocols/request.js';
import { isObject, mapStrings } from '../text/json.js';
import type { Pattern } from '../text/pattern.js';
import { refuseNewer } from '../files/file-error.js';
import { steadier, type Surroundings } from './steady-context.js';

const VERSION = 1;
const HEADER = /^# fleetwright context v(\d+)$/m;

const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : Number(a > b));

/** A request's system text, the text that the CLI added to user messages, and the tools by name. */
export function renderContext(
  request: ModelRequest,
  surroundings: Surroundings,
  masks: Pattern[] = [],
): string {
  const steady = steadier(surroundings, masks);
  const { injected = [], notices = [] } = surroundings.provider ?? {};
  const added = addedTexts(request.messages, [...injected, ...notices]);
  const tools = mapStrings(request.toolDefinitions, steady).map(
    ({ name, description, schema }): [string, string] => [
      name,
      section(`tool ${name}`, description) +
        section(`input of ${name}`, JSON.stringify(schema, sortSchema, 2)),
    ],
  );
  return [
    `# fleetwright context v${VERSION}\n`,
    section('system', steady(request.system)),
    ...added.map((text) => section('added to a user message', steady(text))),
    // MCP servers connect in a race.
    ...tools.sort(byKey).map(([, text]) => text),
  ].join('');
}

function section(heading: string, text: string): string {
  const lines = text
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n');
  const body = lines.map((line) => `  ${line}`.trimEnd()).join('\n');
  return `\n## ${heading}\n${body && `${body}\n`}`;
}

/** Neither the keys of a schema nor the choices of an `enum` have an order that means anything. */
function sortSchema(key: string, value: unknown): unknown {
  if (key === 'enum' && Array.isArray(value)) return value.toSorted();
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(byKey)) : value;
}

/** Of the user messages before an answer, the last with typed text holds the prompt. The others are the CLI's own. */
function addedTexts(messages: Message[], injected: RegExp[] | undefined): string[] {
  let awaitsPrompt = true;
  const texts: string[] = [];
  for (const entry of [...messages].reverse()) {
    const typed = (text: string): string => typedText({ ...entry, text }, injected);
    if (entry.role === 'assistant') awaitsPrompt = true;
    else if (awaitsPrompt && typed(entry.text)) {
      awaitsPrompt = false;
      texts.unshift(withoutTyped(entry.text, typed));
    } else texts.unshift(entry.text);
  }
  return texts.filter((text) => text.trim());
}

/** A typed line may also stand in an injected block, so it is cut where that shortens the typed text. */
function withoutTyped(text: string, typed: (text: string) => string): string {
  const visible = (from: string): number => typed(from).replace(/\s/g, '').length;
  let rest = text;
  for (const line of typed(text).match(/\S.*/g) ?? []) {
    const before = visible(rest);
    for (let at = rest.indexOf(line); at !== -1; at = rest.indexOf(line, at + 1)) {
      const cut = rest.slice(0, at) + rest.slice(at + line.length).replace(/^\s+/, '');
      if (visible(cut) >= before) continue;
      rest = cut;
      break;
    }
  }
  return rest;
}

/** A stored context as `renderContext` would have written it, whatever git or an editor has done to its line ends. */
export function parseContext(stored: string, file: string): { text: string; version: number } {
  const lines = stored.trimEnd().split('\n');
  const text = lines.map((line) => `${line.trimEnd()}\n`).join('');
  const version = Number(HEADER.exec(text)?.[1] ?? VERSION);
  refuseNewer(file, 'a context snapshot', version, VERSION);
  return { text, version };
}
