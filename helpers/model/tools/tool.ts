import path from 'node:path';
import { check, checkFields, is, kind, type Kind } from '../../text/check.js';
import type { JsonObject } from '../../text/json.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import type { Provider } from '../../providers/provider.js';
import { findSkill, skillsIn, subagentIn } from '../../providers/offered.js';
import type { NamedCall, ProviderTools, ToolKind } from '../../providers/tools.js';

export interface ToolContext {
  provider: Provider | undefined;
  projectDir: string;
  /** Told the server of each MCP call. */
  mcpServers?: Set<string>;
  /** Ends the test as skipped. */
  skip?: (reason: string) => void;
}

/** `first` must be called before it. */
type Spell = (
  context: ToolContext,
  request: ModelRequest,
) => NamedCall & { first?: NamedCall; isMalformed?: true };

/** A tool call in a script. It gets its final form when it is sent, from the provider that is running. */
export class ScriptedCall {
  /** Keeps other objects from passing for one in the published types. */
  declare private readonly brand: never;
  /** @internal */
  readonly spell: Spell;
  /** @internal */
  readonly mayBeUnoffered: boolean;
  /** What the provider must not lack. @internal */
  feature: string | undefined;

  /** @internal */
  constructor(spell: Spell, mayBeUnoffered = false) {
    this.spell = spell;
    this.mayBeUnoffered = mayBeUnoffered;
  }

  /** The same call, made even when the request does not offer its tool, as a misbehaving model would. */
  anyway(): ScriptedCall {
    return Object.assign(new ScriptedCall(this.spell, true), { feature: this.feature });
  }
}

interface Spelling extends Pick<ToolContext, 'mcpServers'> {
  tools: ProviderTools;
  inProject: (file: string) => string;
  request: ModelRequest;
}

function portable(
  name: ToolKind,
  spell: (spelling: Spelling) => ReturnType<Spell> | undefined,
): ScriptedCall {
  return new ScriptedCall(({ provider, projectDir, mcpServers }, request) => {
    const call = spell({
      tools: provider?.tools ?? {},
      inProject: (file) => path.resolve(projectDir, file),
      request,
      mcpServers,
    });
    if (call) return call;
    const cause = provider
      ? `the provider ${provider.name} has no such tool`
      : 'this project has no provider';
    throw new Error(
      `tool.${name}() needs a provider that names the tool, and ${cause}. Use tool.named(name, input).`,
    );
  });
}

const needing = (feature: string, call: ScriptedCall): ScriptedCall => Object.assign(call, { feature });

/** A CLI with no tool for skills has the model read the file that the request names. */
function loadSkill(name: string, { tools, request }: Spelling): NamedCall | undefined {
  const offered = skillsIn(request, tools);
  const skill = findSkill(offered, name);
  if (tools.skill ?? !tools.read) return tools.skill?.(skill?.name ?? name);
  if (skill?.path) return tools.read?.(skill.path);
  const names = offered.map((known) => known.name).join(', ') || 'none';
  throw new Error(`it loads the skill ${name}, and the request offers these skills: ${names}`);
}

/** A tool's input may be wrong on purpose, but it has to be JSON. */
const INPUT = kind('a JSON value', (value) => typeof value !== 'function' && !(value instanceof Promise));

export const CHOICES = kind(
  'a list of two or more strings',
  (value) => is.listOf(is.text).accepts(value) && (value as string[]).length > 1,
);

function checkArguments(name: string, given: Record<string, [unknown, Kind]>): void {
  for (const [parameter, [value, wanted]] of Object.entries(given)) {
    check(`The ${parameter} of tool.${name}()`, value, wanted);
  }
}

/** Tool calls for a script. Relative paths start at the project. */
export const tool = {
  /** Runs a command with the provider's shell tool. */
  shell: (command: string): ScriptedCall => {
    checkArguments('shell', { command: [command, is.string] });
    return portable('shell', ({ tools }) => tools.shell?.(command));
  },

  /** Reads a file with the provider's own tool. */
  read: (file: string): ScriptedCall => {
    checkArguments('read', { path: [file, is.string] });
    return needing(
      'files',
      portable('read', ({ tools, inProject }) => tools.read?.(inProject(file))),
    );
  },

  /** Creates a file with the provider's own tool. */
  write: (file: string, text: string): ScriptedCall => {
    checkArguments('write', { path: [file, is.string], text: [text, is.string] });
    return needing(
      'files',
      portable('write', ({ tools, inProject }) => tools.write?.(inProject(file), text)),
    );
  },

  /** Asks the user to pick one of two or more choices. The terminal's `answer` picks one. */
  askUser: (question: string, choices: string[]): ScriptedCall => {
    checkArguments('askUser', { question: [question, is.text], choices: [choices, CHOICES] });
    return needing(
      'askUser',
      portable('askUser', ({ tools }) => tools.askUser?.(question, choices)),
    );
  },

  /** Calls a tool of an MCP server, by the name that the provider gives it. */
  mcp: (server: string, name: string, input: JsonObject = {}): ScriptedCall => {
    checkArguments('mcp', { server: [server, is.text], name: [name, is.text], input: [input, INPUT] });
    return portable('mcp', ({ tools, mcpServers }) => {
      mcpServers?.add(server);
      return tools.mcp?.(server, name, input);
    });
  },

  /** Replaces a text, which must stand in the file once, with the provider's own tool. */
  edit: (file: string, oldText: string, newText: string): ScriptedCall => {
    checkArguments('edit', {
      path: [file, is.string],
      'old text': [oldText, is.text],
      'new text': [newText, is.string],
    });
    return portable('edit', ({ tools, inProject }) => {
      const call = tools.edit?.(inProject(file), oldText, newText);
      return call && { ...call, first: tools.readsBeforeEdit ? tools.read?.(inProject(file)) : undefined };
    });
  },

  /** Loads a skill in the CLI's own way. The name of its plugin may be left out. */
  skill: (name: string): ScriptedCall => {
    checkArguments('skill', { name: [name, is.text] });
    return portable('skill', (spelling) => loadSkill(name, spelling));
  },

  /** Hands a task to a sub-agent, by default a general one. Its requests have the task as their `user`. */
  subagent: (task: string, options: { name?: string } = {}): ScriptedCall => {
    checkArguments('subagent', { task: [task, is.string] });
    checkFields('tool.subagent()', options, { name: is.text }, { mayBeEmpty: true });
    const { name } = options;
    const call = portable('subagent', ({ tools, request }) =>
      tools.subagent?.(task, name && (subagentIn(request, name) ?? name)),
    );
    return name ? needing('subagents', call) : call;
  },

  /** A call whose arguments are this very text, which need not be JSON. */
  malformed: (name: string, text = '{"unfinished": '): ScriptedCall => {
    checkArguments('malformed', { name: [name, is.string], text: [text, is.string] });
    return new ScriptedCall(() => ({ name, input: {}, text, isMalformed: true }));
  },

  /** Any tool, sent as it is. */
  named: (name: string, input: JsonObject = {}): ScriptedCall => {
    checkArguments('named', { name: [name, is.string], input: [input, INPUT] });
    return new ScriptedCall(() => ({ name, input }));
  },
};
