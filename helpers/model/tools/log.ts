import type { ModelCall, ModelRequest, ToolCall, ToolResult } from '../../protocols/conversation.js';
import { FOLLOW_UP, PREPARATION } from '../../protocols/request.js';
import type { CallNotes } from '../../providers/call-notes.js';
import type { ProviderTools, ToolKind } from '../../providers/tools.js';
import { type JsonObject, parseJson } from '../../text/json.js';
import { matches, type Pattern } from '../../text/pattern.js';
import { senderOf } from '../requests/prompts.js';
import { realRequest } from '../requests/real-request.js';
import { hasFailed, identify, isRefusal, mcpToolNames } from './kind.js';

/** A tool call that the model made, in the same terms for every agent. */
export interface CalledTool {
  kind: ToolKind;
  /** The CLI's own name for the tool. */
  name: string;
  /** The CLI's own fields. A tool that takes free text has that as `text`. */
  input: JsonObject;
  /** What the CLI sent back; `undefined` until it has. */
  result: string | undefined;
  isError: boolean;
}

/** A call as matchers see it. */
export interface LoggedCall extends CalledTool {
  /** Its values by their portable names. */
  values: JsonObject;
  /** What an MCP tool may be called on its server, with `_` for each sign. */
  mcpNames: string[];
  isComputed?: boolean;
  /** The same call with its secrets, if the conversation has any. */
  real?: LoggedCall;
}

interface Entry {
  call: ToolCall;
  tools: ProviderTools | undefined;
  /** The name of the program that was to run it. */
  program: string | undefined;
  logged: LoggedCall[];
}

function describe(
  call: ToolCall,
  result: ToolResult | undefined,
  tools: ProviderTools | undefined,
  servers: Set<string>,
): LoggedCall[] {
  return identify(call, tools).map(({ kind, name, input, text, values, isComputed }) => ({
    kind,
    name,
    input: text === undefined ? input : { text },
    result: result?.text,
    isError: !!result && hasFailed(kind, result, tools),
    values,
    isComputed,
    mcpNames: kind === 'mcp' ? mcpToolNames(name, tools, servers) : [],
  }));
}

const NO_NAME = /(?!)/;

const isScriptsOwn = ({ id }: ToolCall): boolean => id.startsWith(PREPARATION) || id.startsWith(FOLLOW_UP);
const signatureOf = ({ name, arguments: text }: ToolCall): string =>
  name + JSON.stringify(parseJson(text) ?? text);

/** The calls of the last answer in a request, each with its result. Earlier ones came in earlier requests. */
function lastCalls({ messages }: ModelRequest): [ToolCall, ToolResult | undefined][] {
  const at = messages.findLastIndex(({ toolCalls }) => toolCalls.length > 0);
  const results = messages.slice(at + 1).flatMap((entry) => entry.toolResults);
  return (messages[at]?.toolCalls ?? []).map((call) => [
    call,
    results.find(({ callId }) => callId === call.id),
  ]);
}

/** Follows the model calls of a test, and looks at each once. */
export class ToolLog {
  readonly #entries: Entry[] = [];
  readonly #open = new Set<Entry>();
  readonly #answered = new Set<string>();
  readonly #read = new WeakSet<ModelCall>();
  readonly #expected: Pattern[] = [];
  #unfinished: ModelCall[] = [];
  #taken = 0;

  constructor(
    private readonly calls: ModelCall[],
    private readonly isOwn: (call: ModelCall) => boolean,
    private readonly mask: (text: string) => string,
    private readonly mcpServers: Set<string>,
    private readonly readNotes: () => CallNotes,
  ) {}

  /** In the order in which the model made them. */
  all(): LoggedCall[] {
    const fresh = [...this.#unfinished, ...this.calls.slice(this.#taken).filter(this.isOwn)];
    this.#taken = this.calls.length;
    let notes: CallNotes | undefined;
    this.#unfinished = fresh.filter(({ reply, endedAt }) => !reply && endedAt === undefined);
    for (const call of fresh) {
      const { request, reply, side, program } = call;
      if (!request || side) continue;
      if (!this.#read.has(call)) this.#takeResults(request, program, (notes ??= this.readNotes()));
      this.#read.add(call);
      for (const made of reply?.toolCalls ?? [])
        if (!isScriptsOwn(made)) this.#open.add(this.#add(made, request, program));
    }
    return this.#entries.flatMap(({ logged }) => logged);
  }

  /** The test has asserted such a result, so it knows what the CLI said. */
  expectResults(pattern: Pattern): void {
    this.#expected.push(pattern);
  }

  /** The calls that a CLI refused by a rule of its own, and whose result the test has not asserted. */
  refused(): { program: string | undefined; name: string; result: string }[] {
    this.all();
    return this.#entries.flatMap(({ program, tools, logged }) =>
      logged.flatMap(({ name, result }) => {
        if (!result || !isRefusal(result, tools)) return [];
        return this.#expected.some((pattern) => matches(result, pattern)) ? [] : { program, name, result };
      }),
    );
  }

  #add(call: ToolCall, request: ModelRequest, program: string | undefined): Entry {
    const tools = senderOf(request)?.tools;
    const entry = {
      call,
      tools,
      program,
      logged: describe(this.#masked(call), undefined, tools, this.mcpServers),
    };
    this.#entries.push(entry);
    return entry;
  }

  #takeResults(request: ModelRequest, program: string | undefined, has: CallNotes): void {
    const real = realRequest(request);
    const realCalls = real ? lastCalls(real) : [];
    for (const [index, [call, result]] of lastCalls(request).entries()) {
      if (!result || isScriptsOwn(call)) continue;
      const [realCall = call, realResult] = realCalls[index] ?? [];
      const open = [...this.#open];
      const key = call.id + signatureOf(call);
      // A client may give a call an id of its own.
      const entry =
        open.find((one) => one.call.id === call.id && one.call.name === call.name) ??
        (this.#answered.has(key)
          ? undefined
          : (open.find((one) => signatureOf(one.call) === signatureOf(realCall)) ??
            this.#add(call, request, program)));
      if (!entry) continue;
      this.#open.delete(entry);
      this.#answered.add(key);
      const marked = (one: ToolResult): ToolResult =>
        has('failed', call.id) ? { ...one, isError: true } : one;
      const tools = has('not-mcp', call.id) ? { ...entry.tools, mcpName: NO_NAME } : entry.tools;
      const reals = realResult && describe(realCall, marked(realResult), tools, this.mcpServers);
      entry.logged = describe(call, marked(result), tools, this.mcpServers).map((one, at) => ({
        ...one,
        real: reals?.[at],
      }));
    }
  }

  #masked(call: ToolCall): ToolCall {
    return { ...call, arguments: this.mask(call.arguments) };
  }
}
