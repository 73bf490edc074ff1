// What a judge gets to see of a test. The prompt is no part of it: it says only what was wanted.
import { collectFiles } from '../evidence/collect.js';
import { plainText } from '../evidence/transcript-text.js';
import { textOf } from '../protocols/conversation.js';
import type { Home } from '../scenario/home.js';
import { messageOf } from '../text/json.js';
import { isInstaller, type ProgramRecord } from '../timeline/program-record.js';

/** One part of the evidence. */
export interface Exhibit {
  label: string;
  text: string;
  /**
   * A replay does not hold it against the recording. That is for the conversation, which the replay has checked
   * already, and for logs, which differ in every run.
   */
  mayVary?: boolean;
}

function outputOf({ name, stdout, stderr, terminal, exit }: ProgramRecord, isAgent: boolean): Exhibit[] {
  const ending = exit?.exitCode === null ? 'no exit code: it crashed' : `exit code ${exit?.exitCode}`;
  // An agent's terminal shows the prompt too, and nothing that the conversation lacks.
  const text = terminal ? (isAgent ? '' : plainText(stdout.text())) : stdout.text() + stderr.text();
  return [
    { label: `output of ${name}`, text, mayVary: isAgent || !!terminal },
    { label: `end of ${name}`, text: exit ? ending : '' },
  ];
}

/** What the programs of a home did and left so far. By default all programs but those that install a plugin. */
export async function evidenceOf(
  { model, workspace, member }: Home,
  only?: ProgramRecord,
): Promise<Exhibit[]> {
  const { calls, programs, secrets } = model.timeline;
  const shown = only ? [only] : programs.filter((program) => !isInstaller(program));
  const answers = calls.filter(({ side, agent }) => !side && (!member || agent === member));
  const { files } = collectFiles({ artifacts: workspace.artifactsDir }, secrets);
  const diff = await workspace.diffAsKept().catch((error: unknown) => `unknown: ${messageOf(error)}`);

  const exhibits: Exhibit[] = [
    ...model.toolCalls.map(({ name, input, result = '' }) => ({
      label: 'tool call',
      text: `${name} ${JSON.stringify(input)}\n${result}`,
      mayVary: true,
    })),
    ...answers.map(({ reply }) => ({
      label: 'the agent said',
      text: reply ? textOf(reply) : '',
      mayVary: true,
    })),
    ...shown.flatMap((program) => outputOf(program, !!program.method?.startsWith('agent.'))),
    { label: 'changes in the project', text: diff || 'none' },
    ...files
      .filter(({ isText }) => isText)
      .map(({ name, body }) => ({ label: 'file', text: `${name}\n${body.toString()}`, mayVary: true })),
  ];
  return exhibits.filter(({ text }) => text.trim()).map((one) => ({ ...one, text: secrets.mask(one.text) }));
}
