import type { Observation, SeenPart } from './observation.js';

/** Each code with its severity. An `error` fails its row, and a `skip` leaves it unjudged. docs/findings.md explains them. */
export const CODES = {
  'invalid-plugin': 'error',
  'install-refused': 'error',
  'plugin-empty': 'error',
  'cli-broken': 'error',
  'cli-error': 'error',
  'run-hung': 'error',
  'run-died': 'error',
  'part-dropped': 'error',
  'text-missing': 'error',
  'missing-file': 'error',
  'not-executable': 'error',
  'windows-line-ends': 'error',
  'unknown-event': 'error',
  'hook-crashed': 'error',
  'hook-hung': 'error',
  'hook-blocks-harmless': 'error',
  'hook-answer-rejected': 'error',
  'hook-answer-ignored': 'error',
  'hook-never-ran': 'error',
  'code-failed': 'error',
  'server-failed': 'error',
  'not-blocked': 'error',
  'not-allowed': 'error',
  'context-missing': 'error',
  'wrong-result': 'error',
  'too-many-tokens': 'error',
  'check-unfinished': 'error',

  'cli-warning': 'warning',
  'ignored-key': 'warning',
  'part-left-out': 'warning',
  'slow-hook': 'warning',
  'stop-loop': 'warning',
  'unquoted-path': 'warning',
  'needs-permission': 'warning',
  'missing-reference': 'warning',
  'wrong-case': 'warning',
  'unused-entry': 'warning',

  'guard-not-tried': 'hint',

  'not-checked': 'skip',
  'not-for-this-cli': 'skip',
  'machine-lacks': 'skip',
  'needs-setting': 'skip',
  'proves-nothing': 'skip',
  ignored: 'skip',
} as const;

export type Code = keyof typeof CODES;
export type Severity = (typeof CODES)[Code];

/** One thing that a rule has to say about a plugin on one agent. */
export interface Finding {
  code: Code;
  /** The id of a part. Without one, it is about the plugin as a whole. */
  part?: string;
  /** From the checked folder. */
  file?: string;
  line?: number;
  message: string;
  fix?: string;
  /** The words of the CLI, or of the program that it ran. */
  cliSaid?: string;
}

export type Rule = (seen: Observation) => Finding[];

/** A finding at the place of a part or of a promise. */
export const about = (
  { id, file, line }: Pick<SeenPart, 'id' | 'file' | 'line'>,
  code: Code,
  message: string,
  more: Partial<Finding> = {},
): Finding => ({
  code,
  part: id,
  file,
  line,
  message,
  ...more,
});
