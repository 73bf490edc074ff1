// What a provider says about plugins: how its CLI installs one, and how it is asked what it has made of it.
import type { Readable, Writable } from 'node:stream';
import type { Connection } from './connection.js';

/** What a plugin brings. `code` is a module that runs in the CLI's own process, and `tool` one that it registers. */
export type PartKind =
  | 'skill'
  | 'command'
  | 'subagent'
  | 'hook'
  | 'code'
  | 'tool'
  | 'mcp'
  | 'lsp'
  | 'context'
  | 'monitor'
  | 'style'
  | 'theme'
  | 'workflow'
  | 'program';

/** One plugin of a release. */
export interface ReleasedPlugin {
  name: string;
  /** Its folder in the release's checkout, with the npm packages that it needs. */
  dir: string;
  /** The path of its manifest in that folder. */
  manifest: string;
  /** The names of its servers, whose tools are to be allowed. */
  mcpServers: string[];
  /** The modules that it has for the CLI's process. */
  code: string[];
  /** It is an npm package whose only module is its entry. */
  isEntered: boolean;
  /** The values for what its manifest asks its user, by their keys. */
  options: Record<string, string>;
}

/** What the users of a plugin get, as a git repository on loopback. */
export interface Release {
  /** It answers until `install` has returned. */
  url: string;
  /** A checkout, in the home. */
  dir: string;
  /** Without one, the repository is just the one plugin. `isOwn` says that the author has written it. */
  marketplace?: { name: string; file: string; isOwn: boolean };
  /** Those to install. What they depend on is in the repository too. */
  plugins: ReleasedPlugin[];
}

/** What a start of the CLI has printed. */
export interface Output {
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the provider's CLI, in the test's own project and home. */
export interface Runner {
  homeDir: string;
  projectDir: string;
  /** An empty folder for the CLI's logs. */
  logDir: string;
  /** Writes files as those of a connection are written. */
  write(files: Connection['files']): void;
  run(args: string[], options?: { input?: string; env?: Record<string, string> }): Promise<Output>;
  spawn(
    args: string[],
    options?: { env?: Record<string, string> },
  ): { stdin: Writable; stdout: Readable; exited: Promise<Output> };
  /** One prompt, headless. */
  ask(prompt: string, options?: { args?: string[]; env?: Record<string, string> }): Promise<Output>;
}

/** A part as the CLI lists it. */
export interface Part {
  kind: PartKind;
  /** The CLI's exact name, or for a hook its own name of the event. */
  name: string;
  /** Other names that the CLI gives it. */
  aliases?: string[];
  /** The plugin that it is of, where the name does not tell. */
  plugin?: string;
  /** Absolute. */
  file?: string;
  /** What a person types to have it. */
  call?: string;
  /** The text of a command that has no file. */
  text?: string;
  /** For a hook. The CLI may have filled variables into the command. */
  hook?: { type: string; command?: string; matcher?: string; condition?: string };
  /** For a server whose start the CLI does not explain: its program and arguments. */
  start?: string[];
  /** For a server or a module: whether the CLI has got it to run. */
  isUp?: boolean;
}

/** What the CLI itself finds wrong, in its own words. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  message: string;
  /** A code of `check`, where one fits better than `cli-error` or `cli-warning`. */
  code?: string;
  /** Absolute. */
  file?: string;
  /** The keys that lead to the place in that file. */
  at?: (string | number)[];
  /** What it is about. A server may be known only by the name of its program. */
  part?: { kind: PartKind; name?: string; program?: string };
}

/** How a hook's run has ended for the CLI. The hook is known by its command, or else by what it has printed. */
export interface HookEnding {
  /** The CLI's own name. */
  event?: string;
  command?: string;
  stdout?: string;
  exitCode?: number;
  /** Why the CLI has not taken its answer. */
  complaint?: string;
}

/** What the CLI has said about the plugins that it has. */
export interface Listing {
  parts?: Part[];
  /** `parts` has every hook that it has taken. */
  hasAllHooks?: boolean;
  diagnostics?: Diagnostic[];
  hookEndings?: HookEnding[];
}

/** A session of the CLI, in which `check` gives it prompts. */
export interface Conversation {
  /** What the last prompt was answered with by the CLI itself, such as an error. */
  lastWords?(): string;
  /** Resolves when the CLI has finished with the prompt, or has exited. */
  send(prompt: string): Promise<void>;
  /** It expands commands as it does for a person, so they need no session of their own. */
  takesCommands?: boolean;
  /** Each prompt is a start of the CLI. */
  startsEachTime?: boolean;
  compact?(): Promise<void>;
  /** Starts afresh, as a person's `/clear` does. */
  clear?(): Promise<void>;
  /** Gives what each of its starts has printed. */
  end(): Promise<Output[]>;
}

/**
 * What a conversation is for: tool calls that are all allowed, calls that need permission, or commands. A CLI whose
 * `tools.write` is its shell is also asked for `patches`: allowed calls, with the tool for files that its own models get.
 */
export type Purpose = 'tools' | 'asking' | 'commands' | 'patches';

/** A shell that runs no command, in each form that a CLI may take it in. */
export interface StandInShell {
  /** A program to start in the place of bash. */
  bash: string;
  /** A value for PATH, on which that program is the first `bash`. */
  searchPath: string;
  /** A value for BASH_ENV, which makes a real bash such a shell. */
  bashEnv: string;
  /** The same for ZDOTDIR and zsh. */
  zshDir: string;
}

/** How a CLI takes plugins. */
export interface PluginSupport {
  /** The manifests that it takes, its own first. */
  manifests: string[];
  /** The files that it reads as a marketplace, in its own order. */
  marketplaces?: string[];
  /** It has marketplaces, and takes a plugin whose author has none without one. */
  needsNoMarketplace?: boolean;
  /** Throws when the CLI refuses. `folders` are where the release's plugins now lie. */
  install(release: Release, cli: Runner): Promise<Listing & { folders: string[] }>;
  /** Asks the CLI about an installed plugin, with no prompt. */
  inspect?(cli: Runner, release: Release): Promise<Listing>;
  /** `inspect` only tells why a part is missing, so it is called only when one is. */
  inspectsOnlyFaults?: boolean;
  /** By default, each prompt is a headless run of its own. */
  converse?(cli: Runner, purpose: Purpose): Promise<Conversation>;
  /** What a start in a conversation has said, in its output or in `logDir`. */
  readRun?(output: Output, logDir: string): Listing;
  /** What a person may type for a command that the CLI has not listed, to be tried in turn. By default `/NAME`. */
  command?(name: string, plugin: string): string[];
  /** Has the CLI give the model's commands to this shell. Without it, no promised command is tried. */
  replaceShell?(shell: StandInShell): Connection;
  /** Matches the commands that the CLI carries out with no shell. A promised one is not sent. */
  withoutShell?: RegExp;
  /** Why a part of a kind is not listed, where that is no fault of the plugin. */
  ignores?: Partial<Record<PartKind, string>>;
}
