// All that was seen of one plugin on one CLI. It is plain JSON, and its paths start at the checked folder.
import type { NamedFile } from '../plugin/named-files.js';
import type { DeclaredHook } from '../providers/hooks.js';
import type { Diagnostic, PartKind } from '../providers/plugins.js';
import type { ToolKind } from '../providers/tools.js';
import type { HookCall } from '../timeline/hook-run.js';
import type { Promised } from './promises/terms.js';

/** A part that the CLI lists, or a candidate that it does not. */
export interface SeenPart {
  /** Its kind and its name, which no other part has. */
  id: string;
  kind: PartKind;
  name: string;
  file?: string;
  line?: number;
  /** `listed` is one that only the CLI has told of. */
  origin: 'named' | 'usual' | 'stray' | 'listed';
  isListed: boolean;
  /** What a person types to have it. */
  call?: string;
  /** Words of its text, by which it is known in a request. */
  sample?: string;
  /** Those of a second file for the same command. */
  otherSample?: string;
  /** Why we cannot read its front matter. The CLI may be able to. */
  fault?: string;
  /** It is only text: it runs no shell command, and chooses no model, agent or tools. */
  isPlain?: boolean;
  /** Its hint says that it needs an argument. */
  needsArgument?: boolean;
  /** It is not meant to be offered to the model in an empty project. */
  isForPeople?: boolean;
  /** The arguments that its author wants it tried with. */
  args?: string;
  /** A module whose source has a handler for before a tool. */
  watchesCalls?: boolean;
  hook?: DeclaredHook;
  /** The part in whose front matter the hook stands. */
  owner?: string;
  /** A server's program and arguments, or its URL. */
  start?: string[];
  isUp?: boolean;
  /** What its user must set, such as a variable. */
  settings?: string[];
  /** The plugin's own files that it names. */
  files?: NamedFile[];
}

export interface SeenRun extends Omit<HookCall, 'input'> {
  /** The hooks that it may be a run of. */
  parts: string[];
  isRunning: boolean;
  /** What its payload has called the tool. */
  toolName?: string;
  /** Whether the context that it has given is in a later request. Missing where there is none to follow. */
  hasContextArrived?: boolean;
}

/** One prompt, or one tool call of the model, and what came of it. */
export interface ProbeResult {
  /** A `harmless` call is one that no guard should mind. A `held` one is stopped by a hook of ours. */
  role: 'prompt' | 'harmless' | 'provoking' | 'held' | 'skill' | 'command' | 'event' | 'promise';
  /** What was typed or called. */
  label: string;
  /** The part that it was made for. */
  about?: string;
  tool?: { kind: ToolKind; name: string };
  hadEffect: boolean;
  /** The tool's result, or what the CLI has answered by itself. */
  said: string;
  isError?: boolean;
  /** The provider's advice, where the result says that the machine lacks something. */
  lack?: string;
  /** The CLI has stopped short here. */
  ending?: 'hung' | 'died';
  /** How often the model was made to go on after its last word. */
  forcedTurns?: number;
  hookRuns: SeenRun[];
}

/** Whether a call or a text has got through. A command is `rewritten` where the shell is given another. */
export type Outcome = 'through' | 'rewritten' | 'stopped';

/** What has come of a promise, or why it could not be tried. */
export interface Tried {
  outcome?: Outcome;
  /** The tool's result. */
  said?: string;
  whyNot?: string;
}

/** A program that the plugin `needs` is `through` where it is on PATH. */
export type SeenPromise = Promised & { with?: Tried; without?: Tried };

export interface Observation {
  agent: string;
  plugin: {
    name: string;
    /** The manifest that this CLI is given. */
    file?: string;
    /** That is the manifest of another CLI. */
    isBorrowed: boolean;
    /** It has manifests for other CLIs too, which share the usual places. */
    isShared: boolean;
    /** The paths in the manifest that lead nowhere. */
    files: NamedFile[];
    /** The places of parts that are stored under a name in another case. */
    miscased: { file: string; wanted: string }[];
    /** The plugins that it needs, and whether each is at hand. */
    dependencies: Record<string, boolean>;
    /** The npm packages that its users would get, and that its author has not installed. */
    absentPackages: string[];
  };
  /** What the CLI has said in refusing to install it. */
  refusal?: string;
  /** What the CLI has said in failing with no plugin. */
  brokenCli?: string;
  parts: SeenPart[];
  diagnostics: (Diagnostic & { line?: number; parts: string[] })[];
  probes: ProbeResult[];
  promises: SeenPromise[];
  /** The keys of `config` that the plugin was given. */
  configured: string[];
  /** What the CLI has held against the answers of hooks. */
  complaints: { part: string; said: string }[];
  /** The CLI has listed all its hooks. */
  hasAllHooks: boolean;
  /** Why no hook's command can be watched here. */
  whyUnwatched?: string;
  /** The names of the CLI's own events, and of its tools. */
  events: string[];
  tools: string[];
  /** The provider's `ignores`. */
  ignores: Partial<Record<PartKind, string>>;
  /** Programs that are not on PATH, and that a user would know to install. */
  absentPrograms: string[];
  /** How much longer the first request is with the plugin. */
  addedTokens?: number;
}
