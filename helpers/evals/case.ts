// What every kind of eval file is read into.
import type { Skill } from '../plugin/skills.js';
import { isSameName } from '../providers/offered.js';
import { type JsonObject, messageOf } from '../text/json.js';
import { FileError } from '../files/file-error.js';

/** A folder of eval files, and what they test. All paths are free of links. */
export interface Suite {
  folder: string;
  /** No file may come from outside it. */
  subject: string;
  /** The plugin, the skill or the folder of skills that is installed. It is `subject`, unless the evals lie outside it. */
  plugin: string;
  /** What `files` start at: the folder that holds that of the evals. */
  owner: string;
  /** All of the plugin's. */
  skills: Skill[];
  /** The one of them that the evals are about, if they are about one. */
  tested: Skill | undefined;
  /** All that were found, also those that are not installed with it. */
  neighbours: Skill[];
  /** The eval files and folders, which the installed copy must not have. */
  hidden: string[];
}

/** What a grader looks at. `all` is the evidence that a judge gets in any test. */
export type Target = 'last_message' | 'trace' | 'files' | 'mock_calls' | 'all' | { path: string };

/** Calls of a tool, by Claude Code's name for it. */
export interface CallMatch {
  tool: string;
  input?: RegExp;
}

export type Criterion =
  | { type: 'regex'; pattern: RegExp; target: Target; min: number; max: number }
  | { type: 'tool_used'; call: CallMatch; min: number; max: number }
  | { type: 'tool_order'; before: CallMatch; after: CallMatch }
  | { type: 'file_exists'; glob: string; exists: boolean; among: 'created' | 'all' }
  | { type: 'llm'; criteria: string; target: Target }
  | { type: 'trigger'; skills: Skill[]; wanted: boolean }
  | { type: 'unsupported'; reason: string };

export type Grader = Criterion & {
  name: string;
  weight: number;
  /** It cannot pass without the plugin, so a comparison shows it and does not score it. */
  isWithOnly: boolean;
  /** Its file says in which arms it is scored. */
  hasArm?: boolean;
};

/** A part of a case that does not run. */
export interface Skipped {
  name: string;
  reason: string;
}

/** A file or a folder for the project, with its path there. */
export type Input = { to: string } & ({ from: string } | { content: string });

/** One tool of an MCP stand-in. */
export interface MockTool {
  name: string;
  file: string;
  description?: string;
  inputSchema?: JsonObject;
  /** The answer, with its placeholders. */
  body: string;
  isError: boolean;
  /** What the input must be like, by dotted paths. */
  expected: { at: string; wanted: string; accepts: (value: unknown) => boolean }[];
}

/** A folder in `mocks/`. */
export interface MockServer {
  name: string;
  tools: MockTool[];
}

/** What a case asks of an agent, and how that is graded. */
export interface Task {
  kind: 'trigger' | 'evals' | 'case';
  prompt: string;
  graders: Grader[];
  runs: number;
  maxTurns: number;
  timeoutMs: number;
  inputs: Input[];
  /** In place of the suite's plugin. */
  plugins?: string[];
  scaffold?: string;
  instructions?: string;
  env?: Record<string, string>;
  mocks?: MockServer[];
  skipped: Skipped[];
  /** Why it can run on no agent. */
  obstacle?: string;
}

/** In the place of a task: a file looks like an eval, and is only named. */
export class PassedOver {
  constructor(readonly reason: string) {}
}

export interface Eval {
  name: string;
  /** Names its recordings. It is unique in its file. */
  id: string;
  file: string;
  line: number;
  suite: Suite;
  /** An error, when the file or the entry is broken. */
  task: Task | FileError | PassedOver;
  /** It lies among fixtures. */
  mayBeData?: boolean;
}

export const isTask = (task: Eval['task']): task is Task => 'kind' in task;

export const skillsNamed = (skills: Skill[], name: string): Skill[] =>
  skills.filter(({ names }) => names.some((one) => isSameName(one, name)));

export const isAmong = (skills: Skill[], name: string): boolean => skillsNamed(skills, name).length > 0;

/** The defaults of `claude plugin eval`. skill-creator also tries each query three times. */
export const DEFAULTS = { runs: 3, maxTurns: 10, timeoutMs: 300_000 };

/** Where a suite keeps its recordings. */
export const RECORDINGS = 'fleetwright-recordings';

/** Lets a broken file, or one that cannot be read, fail alone. */
export function orBroken<T>(file: string, read: () => T): T | FileError {
  try {
    return read();
  } catch (error) {
    return error instanceof FileError ? error : new FileError(file, 1, messageOf(error));
  }
}
