import type { ModelRequest } from '../protocols/conversation.js';
import type { JsonObject } from '../text/json.js';

/** A tool call as one provider spells it. */
export interface NamedCall {
  name: string;
  input: JsonObject;
  /** For a tool that takes free text: that text, which is sent in the place of `input`. */
  text?: string;
  /** Code works out some of its input, which therefore cannot be read. @internal */
  isComputed?: boolean;
}

/** What a tool does, by its name in `tool`. */
export type ToolKind =
  'shell' | 'read' | 'write' | 'edit' | 'mcp' | 'skill' | 'subagent' | 'askUser' | 'other';

/** A skill as a request lists it. */
export interface OfferedSkill {
  /** With its plugin's name in front, where the CLI puts that there. */
  name: string;
  /** A second name that the request gives it. */
  alias?: string;
  /** Its SKILL.md. */
  path?: string;
}

/** How a provider spells the tools that every agent has. Paths arrive absolute. */
export interface ProviderTools {
  shell?(command: string): NamedCall;
  read?(path: string): NamedCall;
  write?(path: string, text: string): NamedCall;
  /** Replaces a text in a file. */
  edit?(path: string, oldText: string, newText: string): NamedCall;
  /** Its `edit` is refused for a file that has not been read, so a script reads it first. That uses up no turn. */
  readsBeforeEdit?: boolean;
  /** Loads a skill. Without this, a skill is loaded by a `read` of the file that the request names. */
  skill?(name: string): NamedCall;
  /** The skills that a request lists, for a CLI that does not use `<available_skills>`. */
  skills?(request: ModelRequest): OfferedSkill[];
  /** Matches the start of a skill's body as the CLI sends it. The first group is the skill's name, or its folder. */
  skillBody?: RegExp;
  /** Asks the user to pick one of the choices. */
  askUser?(question: string, choices: string[]): NamedCall;
  /** A tool of an MCP server. */
  mcp?(server: string, name: string, input: JsonObject): NamedCall;
  /** Matches the name of any tool of an MCP server. By default, the names that start as those of `mcp` do. */
  mcpName?: RegExp;
  /** Hands a task to a sub-agent, by default a general one, and if it can, waits for the answer. */
  subagent?(task: string, name?: string): NamedCall;
  /** For a call whose tool the request does not offer: the call that makes the CLI offer it. It uses up no turn. */
  search?(call: NamedCall, request: ModelRequest): NamedCall | undefined;
  /** For a call whose tool the request does not offer: the same call in a form that the CLI takes. */
  reach?(call: NamedCall, request: ModelRequest): NamedCall | undefined;
  /** The calls inside a call of a tool that only runs other tools. */
  unwrap?(call: NamedCall): NamedCall[] | undefined;
  /** The kind of a call, and its values by their portable names, where the tool's name does not tell. */
  identify?(call: NamedCall): { kind: ToolKind; values: JsonObject } | undefined;
  /** Matches the result of a call that failed, for a protocol that does not mark those. */
  failure?: RegExp;
  /** Matches the result of a call that the CLI refused by a rule of its own, though it was to ask no permission. */
  refusal?: RegExp;
  /** By kind, what the result of every call that worked matches. */
  success?: Partial<Record<ToolKind, RegExp>>;
  /** Results of a failed call that mean that the machine lacks something, each with the advice that fails the test. */
  faults?: [RegExp, string][];
  /** The same for a skill that it loads, whether or not it marks the call as failed. */
  skillFaults?: [RegExp, string][];
  /** Calls that must come before the script goes on, such as waiting for a sub-agent. They use up no turn. */
  followUp?(request: ModelRequest): NamedCall[];
  /** The call that carries a final answer, for a request in which plain text would not end the work. */
  finish?(text: string, request: ModelRequest): NamedCall | undefined;
}
