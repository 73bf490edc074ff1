// Finds the names in a match that no call can have. Negated, such a match always holds.
import type { ModelRequest } from '../../protocols/conversation.js';
import { contextOf, skillsIn, subagentIn } from '../../providers/offered.js';
import { asObject, isPlainObject } from '../../text/json.js';
import { nearestNames, type Pattern, quote } from '../../text/pattern.js';
import type { Timeline } from '../../timeline/timeline.js';
import { senderOf } from '../requests/prompts.js';
import { isMcp, mcpToolNames } from './kind.js';
import type { LoggedCall, ToolLog } from './log.js';
import { hasName, isMatch, type Named, type ToolMatch } from './match.js';

/** What a model has seen so far. */
interface Seen {
  requests: ModelRequest[];
  toolLog: ToolLog;
  timeline: Timeline;
}

const PORTABLE_FIELDS = ['command', 'path', 'text', 'old', 'new', 'name', 'task', 'question'];

/** The first request of each prompt tells what is on offer, and the last has what was added since. */
const offersOf = ({ requests }: Seen): ModelRequest[] =>
  requests.filter(({ turn }, at) => turn === 1 || at === requests.length - 1);

/** What a request lets the model call: its tools, those that it only names for later, and its skills. */
function callablesIn(request: ModelRequest, servers: Set<string>): Named[] {
  const tools = senderOf(request)?.tools ?? {};
  const words =
    (tools.search ?? tools.reach) ? (contextOf(request).match(/(?<=^|^- ")[\w.-]+(?=$|")/gm) ?? []) : [];
  const deferred = words.filter((name) => (tools.search ?? tools.reach)?.({ name, input: {} }, request));
  return [
    ...[...request.tools, ...deferred].map((name) => ({
      name,
      values: {},
      mcpNames: isMcp(name, tools) ? mcpToolNames(name, tools, servers) : [],
    })),
    ...skillsIn(request, tools).map(({ name }) => ({ name, values: { name }, mcpNames: [] })),
  ];
}

/** Some CLIs take a call of an MCP tool that no request names. */
function hidesMcpTools(request: ModelRequest, servers: Set<string>): boolean {
  const tools = senderOf(request)?.tools;
  const call = tools?.mcp?.('any', 'any', {});
  return servers.size > 0 && !!call && !!tools?.reach?.(call, request);
}

function strayName(model: Seen, name: Pattern): string | undefined {
  const servers = model.timeline.mcpServers;
  const offers = offersOf(model);
  const known = [...model.toolLog.all(), ...offers.flatMap((request) => callablesIn(request, servers))];
  const mayBeThere = (request: ModelRequest): boolean =>
    hidesMcpTools(request, servers) || (typeof name === 'string' && !!subagentIn(request, name));
  if (offers.length === 0 || known.some((one) => hasName(one, name)) || offers.some(mayBeThere))
    return undefined;
  const names = [...new Set(known.map((one) => one.name))];
  const [nearest] = typeof name === 'string' ? nearestNames(name, names, 1) : [];
  return `the model was offered nothing named ${quote(name)}${nearest ? `; did you mean ${quote(nearest)}?` : '.'}`;
}

/** A field is real if a call that the match could be about has it, or the schema of such a call's tool. */
function strayFields(model: Seen, { kind, name, input }: ToolMatch, meant: LoggedCall[]): string[] {
  if (!isPlainObject(input) || meant.length === 0) return [];
  const isAboutAll = kind === undefined && name === undefined;
  const schemas = offersOf(model)
    .flatMap(({ toolDefinitions }) => toolDefinitions)
    .filter((tool) => isAboutAll || meant.some((call) => call.name === tool.name))
    .map(({ schema }) => asObject(schema['properties']));
  const known = [...meant.flatMap((call) => [call.input, call.values]), ...schemas].flatMap((one) =>
    Object.keys(one),
  );
  return Object.keys(input).filter(
    (field) => ![...known, ...(isAboutAll ? PORTABLE_FIELDS : [])].includes(field),
  );
}

/** Each is a cause for which the match can find no call, as a sentence in lower case. */
export function slipsIn(model: Seen, match: ToolMatch): string[] {
  const name = match.name === undefined ? undefined : strayName(model, match.name);
  if (name) return [name];
  const meant = model.toolLog.all().filter((call) => isMatch(call, { kind: match.kind, name: match.name }));
  if (match.input !== undefined && meant.some(({ isComputed }) => isComputed))
    return ["the model's code works out the input of such a call, so it cannot be read."];
  return strayFields(model, match, meant).map((field) => `no tool call has the field "${field}".`);
}
