import { stripAnsi } from '../libraries/lazy.js';
import { describeExit } from '../process/exit.js';
import type { Chunk } from '../timeline/capture.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';

/* eslint-disable no-control-regex */
const CONTROL_STRINGS = /\x1b[P_][^\x1b]*\x1b\\|\x1b\[[<=>][\d;]*[a-z]/g;
const MOVES_TO_A_LINE = /\x1b\[[\d;]*[ABEFHdf]|\r\n?/g;
const MOVES_IN_A_LINE = /\x1b\[\d*[CG]/g;
const OTHER_CONTROLS = /\x1b[78=>]|[\x00-\x08\x0b-\x1f]/g;
/* eslint-enable no-control-regex */

/** Terminal output as plain lines. Cursor movement becomes white space, so words do not run together. */
export function plainText(output: string): string {
  const spaced = output
    .replace(CONTROL_STRINGS, '')
    .replace(MOVES_TO_A_LINE, '\n')
    .replace(MOVES_IN_A_LINE, ' ');
  return stripAnsi(spaced)
    .replace(OTHER_CONTROLS, '')
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}

/** Every program of a test: its command, what it printed, what it was sent and how it ended. */
export function transcriptText(timeline: Timeline): string {
  return timeline.secrets.mask(timeline.programs.map(programText).join('\n\n'));
}

function programText(program: ProgramRecord): string {
  const tagged = (kind: string, chunks: Chunk[] = []): (Chunk & { kind: string })[] =>
    chunks.map((chunk) => ({ ...chunk, kind }));
  const chunks = [
    ...tagged('input', (program.terminal?.input ?? program.stdin)?.chunks()),
    ...tagged('output', program.stdout.chunks()),
    ...tagged('output', program.stderr.chunks()),
  ].sort((a, b) => a.time - b.time);

  const lines = [`$ ${program.commandLine}`];
  let output = '';
  for (const { kind, time, text } of chunks) {
    if (kind === 'output') {
      output += text;
      continue;
    }
    lines.push(
      plainText(output),
      `[${Math.round(time - program.startedAt)} ms] input: ${JSON.stringify(text)}`,
    );
    output = '';
  }
  const ending =
    program.exit && !program.cutShort ? describeExit(program.exit) : 'was still running when the test ended';
  return [...lines, plainText(output), `[${program.name} ${ending}]`].filter(Boolean).join('\n');
}
