// What every kind of eval file is read into.
import type { Skill } from '../plugin/skills.js';
import { messageOf } from '../text/json.js';
import { FileError } from '../files/file-error.js';

/** A folder of eval files, and what they test. All paths are free of links. */
export interface Suite {
  folder: string;
  /** The plugin, the skill or the folder of skills that is installed. No file may come from outside it. */
  subject: string;
  /** What `files` start at: the skill or the plugin that holds the folder. */
  owner: string;
  /** All of the subject's. */
  skills: Skill[];
  /** The eval files and folders, which the installed copy must not have. */
  hidden: string[];
}

/** What a grader looks at. `all` is the evidence that a judge gets in any test. */
export type Target = 'last_message' | 'trace' | 'files' | 'all' | { path: string };

/** Calls of a tool, by Claude Code's name for it. */
export interface CallMatch {
  tool: string;
  input?: RegExp;
}

export type Criterion =
  | { type: 'regex'; pattern: RegExp; target: Target; min: number; max: number }
  | { type: 'tool_used'; call: CallMatch; min: number; max: number }
  | { type: 'tool_order'; before: CallMatch; after: CallMatch }
  | { type: 'file_exists'; glob: string; exists: boolean }
  | { type: 'llm'; criteria: string; target: Target }
  | { type: 'trigger'; skills: Skill[]; wanted: boolean }
  | { type: 'unsupported'; reason: string };

export type Grader = Criterion & {
  name: string;
  weight: number;
  /** It cannot pass without the plugin, so a comparison shows it and does not score it. */
  isWithOnly: boolean;
};

/** A part of a case that does not run. */
export interface Skipped {
  name: string;
  reason: string;
}

/** What a case asks of an agent, and how that is graded. */
export interface Task {
  kind: 'trigger' | 'evals' | 'case';
  prompt: string;
  graders: Grader[];
  runs: number;
  maxTurns: number;
  timeoutMs: number;
  /** Files and folders for the project, each with its path there. */
  inputs: { from: string; to: string }[];
  /** In place of the suite's subject. */
  plugins?: string[];
  scaffold?: string;
  instructions?: string;
  env?: Record<string, string>;
  skipped: Skipped[];
  /** Why it can run on no agent. */
  obstacle?: string;
}

export interface Eval {
  name: string;
  /** Names its recordings. It is unique in its file. */
  id: string;
  file: string;
  line: number;
  suite: Suite;
  /** An error, when the file or the entry is broken. */
  task: Task | FileError;
}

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
