import type { JsonObject } from '../text/json.js';

/** What an agent may do: all without asking, what its CLI allows by itself, or only read and plan. */
export type Permissions = 'allow' | 'default' | 'plan';

/** How a CLI is started: for one prompt with no terminal, or in a terminal. */
export type StartKind = 'headless' | 'interactive';

/** Input that is sent by itself, and what the screen shows once the CLI has taken it. */
export interface Cue {
  key?: string;
  paste?: string;
  shows: RegExp;
}

/** How a CLI is put into one permission mode. */
export interface PermissionMode {
  /** The arguments for `ask`, or the reason why the mode cannot be had there. */
  headless: string[] | { lacks: string };
  /** The same for `launch`. */
  interactive: string[] | { lacks: string };
  /** For a mode that has no flag: what turns it on once the terminal takes input. */
  cue?: Cue;
}

/** A CLI's permission modes. */
export interface PermissionModes extends Partial<Record<Permissions, PermissionMode>> {
  /** The runs of arguments in `headless` and `interactive` that set a mode. They make way for a chosen one. */
  presets?: string[][];
  /** The flags by which a test sets the mode itself, such as `--yolo`, or `--agent plan` for just one value. */
  flags?: string[];
}

/** A file that goes with a prompt. */
export interface Attachment {
  /** Absolute. */
  path: string;
  isImage: boolean;
}

/** What brings attachments to the model. */
export interface Attached {
  args?: string[];
  env?: Record<string, string>;
  /** Text by its path in the home, written where there is no file yet. */
  files?: Record<string, string>;
  /** Goes before the prompt. */
  prefix?: string;
  /** Goes after the prompt. */
  suffix?: string;
  /** In a terminal, these come before the prompt. */
  cues?: Cue[];
}

/** How a CLI lets the user pick one of the model's choices. */
export interface ChoiceDialog {
  /** Matches while the choices are on the screen. */
  shows: RegExp;
  /** The choices in a call of the tool that `tools.askUser` names. */
  offered(input: JsonObject): string[];
  /** The keys that pick a choice, counted from 0. */
  keys(index: number): string[];
  /** For a CLI that drops a key which comes too early: press it again when it has had no effect for this long. */
  pressAgainMs?: number;
}

/** How a CLI is told to replace the conversation with a summary. */
export interface Compaction {
  /** What is submitted. */
  command: string;
  /** Comes onto the screen when it has succeeded. */
  done: RegExp;
}

/** A key that tells whether a CLI has finished loading. */
export interface Probe {
  key: string;
  shows: RegExp;
  /** For a CLI that drops a key which comes too early: type it anew when it has had no effect for this long. */
  pressAgainMs?: number;
}

/** How a CLI asks for permission. */
export interface PermissionDialog {
  /** Matches while the question is on the screen. It should take in what tells one question from the next. */
  question: RegExp;
  /** The key that says yes, once. */
  approve: string;
  /** The key that says no. */
  deny: string;
  /** For a CLI that drops a key which comes too early: press it again when it has had no effect for this long. */
  pressAgainMs?: number;
}

/** Where a CLI comes from on npm. */
export interface NpmSource {
  package: string;
  /** The version that the provider is tested with, and that `fleetwright install` takes by default. */
  tested: string;
  /** For a CLI that has moved: the package that has the versions up to `last`. */
  earlier?: { package: string; last: string };
  /** Its install script downloads the program for this machine, so npm is to leave out the optional packages. @internal */
  fetchesProgram?: boolean;
}

/** How a provider's own CLI starts, asks and quits. */
export interface ProviderCli {
  /** The executable's name, or the path of a build from the config's folder. */
  command: string;
  /** The command that installs it, shown when it is missing. */
  install: string;
  /** With this, the CLI is also taken to print its version for `--version`. */
  npm?: NpmSource;
  /** The arguments that answer one prompt with no terminal and no questions. `extra` are the test's own. */
  headless(prompt: string, extra: string[]): string[];
  /** A headless run gets its prompt on standard input, for a CLI that would change it as an argument. */
  promptOnStdin?: boolean;
  /** The arguments that start it in a terminal, asking for permission if it can. */
  interactive?: string[];
  /** On the screen once it takes input. */
  ready: RegExp;
  /** How long a launch waits for `ready`; 45 s by default, and never less than the timeout of `expect`. */
  readyTimeoutMs?: number;
  /** For a CLI that looks ready before it is: at launch `key` is typed, `shows` awaited, and the key erased. */
  probe?: Probe;
  /** On the screen while it is still working on a prompt. */
  busy?: RegExp;
  /** How long `submit` waits between the text's echo and Enter. */
  enterDelayMs?: number;
  /** Keys that `submit` presses after that wait, awaiting a redraw for each. For a paste guard that ends late. */
  keysBeforeEnter?: string[];
  /** How it asks for permission. */
  permission?: PermissionDialog;
  /** What the option `permissions` does. */
  modes?: PermissionModes;
  /** The arguments that go on with the last session. They come after all other flags. `lacks` skips the test. */
  resume?(kind: StartKind, place: { homeDir: string; cwd: string }): string[] | { lacks: string };
  /** What the option `attach` does. `lacks` skips the test. */
  attach?(files: Attachment[], kind: StartKind): Attached | { lacks: string };
  /** How it puts the model's question to the user. */
  choice?: ChoiceDialog;
  /** How it compacts the conversation on request. */
  compact?: Compaction;
  /** Matches the last message or the system text of its request for a summary of the conversation. */
  summaryRequest?: RegExp;
  /** A line without which it refuses a summary. A scripted one gets it in front. */
  summaryHeading?: string;
  /** Flags that take a folder, which it passes over in silence when there is none. That is then a doubt. */
  folderFlags?: string[];
  /** Whether it would change a file in one of these folders, were they above its own. @internal */
  changesParentFolders?: (folders: string[]) => boolean;
  /** Arguments that run a command in a sandbox of its own. `doctor` looks in the output for `tools.faults`. */
  sandboxProbe?: string[];
  /** The file in a project that it reads instructions from. */
  instructionsFile?: string;
  /** The folder in the home where it finds skills. */
  skillsDir?: string;
  /** The keys that stop an answer. */
  interrupt: string[];
  /** What is submitted to leave, or the keys that do it. */
  quit: string | string[];
}
