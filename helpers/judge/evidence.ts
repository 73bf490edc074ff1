// What a judge gets to see of a test.
import path from 'node:path';
import { collectFiles } from '../evidence/collect.js';
import { plainText } from '../evidence/transcript-text.js';
import { isWithin } from '../files/paths.js';
import type { LoggedCall } from '../model/tools/log.js';
import { textOf } from '../protocols/conversation.js';
import type { Home } from '../scenario/home.js';
import { asString, messageOf } from '../text/json.js';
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
  /** A `wish` says what was wanted, and so proves nothing. An `echo` may repeat a wish, as a CLI's own output does. */
  role?: 'wish' | 'echo';
}

/** What the agent was asked. The task of a sub-agent is the agent's own text, and stands in its tool call. */
export function promptsOf({ model }: Home): Exhibit[] {
  const tasks = model.toolLog.all().map(({ values }) => asString(values['task']).trim());
  const prompts = model.requests.flatMap(({ user, compaction }) => (compaction ? [] : user.trim()));
  return [...new Set(prompts)]
    .filter((text) => text && !tasks.includes(text))
    .map((text) => ({ label: 'the prompt', text, mayVary: true, role: 'wish' }));
}

/** Skills and plugins are installed in the home, and a skill's file may also be read through a shell. */
function loadsInstructions(
  { kind, values }: LoggedCall,
  { projectDir, homeDir }: Home['workspace'],
): boolean {
  if (kind === 'shell') return asString(values['command']).includes('SKILL.md');
  const file = path.resolve(projectDir, asString(values['path']));
  return kind === 'skill' || (kind === 'read' && (isWithin(homeDir, file) || file.endsWith('SKILL.md')));
}

function callOf(call: LoggedCall, workspace: Home['workspace']): Exhibit[] {
  const { name, input, result = '', isError } = call;
  const made = { label: 'tool call', text: `${name} ${JSON.stringify(input)}`, mayVary: true };
  if (isError || !loadsInstructions(call, workspace)) return [{ ...made, text: `${made.text}\n${result}` }];
  return [made, { label: 'the instructions that it loaded', text: result, mayVary: true, role: 'wish' }];
}

function outputOf({ name, stdout, stderr, terminal, exit }: ProgramRecord, isAgent: boolean): Exhibit[] {
  const ending = exit?.exitCode === null ? 'no exit code: it crashed' : `exit code ${exit?.exitCode}`;
  // An agent's terminal shows the prompt too, and nothing that the conversation lacks.
  const text = terminal ? (isAgent ? '' : plainText(stdout.text())) : stdout.text() + stderr.text();
  return [
    { label: `output of ${name}`, text, mayVary: isAgent || !!terminal, role: isAgent ? 'echo' : undefined },
    { label: `end of ${name}`, text: exit ? ending : '' },
  ];
}

/** What the programs of a home did and left so far. By default all programs but those that install a plugin. */
export async function evidenceOf(home: Home, only?: ProgramRecord): Promise<Exhibit[]> {
  const { model, workspace, member } = home;
  const { calls, programs, secrets } = model.timeline;
  const shown = only ? [only] : programs.filter((program) => !isInstaller(program));
  const answers = calls.filter(({ side, agent }) => !side && (!member || agent === member));
  const { files } = collectFiles({ artifacts: workspace.artifactsDir }, secrets);
  const diff = await workspace.diffAsKept().catch((error: unknown) => `unknown: ${messageOf(error)}`);

  const exhibits: Exhibit[] = [
    ...promptsOf(home),
    ...model.toolLog.all().flatMap((call) => callOf(call, workspace)),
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
