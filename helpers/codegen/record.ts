// One recording, from the launch to the source of its test.
import path from 'node:path';
import { TERMINAL_DEFAULTS } from '../launch/launcher.js';
import type { LaunchOptions } from '../launch/options.js';
import { hasFolderPart } from '../process/command.js';
import { nameOf } from '../process/program.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Size } from '../screen/frame.js';
import type { Terminal } from '../terminal/terminal.js';
import { Tty } from '../terminal/tty.js';
import { fileChecks } from './files.js';
import { call, type Code } from './printer.js';
import { scriptOf } from './script.js';
import { Session } from './session.js';
import { Steps } from './steps.js';
import type { Subject } from './subject.js';
import { printerFor, testFile } from './test-file.js';

interface Recording {
  /** The spec file, absolute. */
  file: string;
  title: string;
  rootDir: string;
  subject: Subject;
}

export interface Recorded {
  source: string;
  /** The variables that stand for secrets in it. */
  variables: string[];
  hasSnapshots: boolean;
}

/** The size of any other test, where that fits above our own line. */
function sizeIn({ cols, rows }: Size): LaunchOptions {
  const usual = TERMINAL_DEFAULTS;
  return { ...(cols < usual.cols && { cols }), ...(rows - 1 < usual.rows && { rows: rows - 1 }) };
}

/** Starts the subject, and gives the statement that does so in the test. */
async function start(
  scenario: Scenario,
  { subject, rootDir }: Recording,
  size: LaunchOptions,
): Promise<[Terminal, Code]> {
  const { fixture, program, words } = subject;
  const options = Object.keys(size).length > 0 ? [size] : [];
  const launch = (...args: unknown[]): Code =>
    call(`const terminal = await ${fixture}.launch`, ...args, ...options);
  const listed = (args: string[]): string[][] => (args.length + options.length > 0 ? [args] : []);
  if (fixture === 'agent') return [await scenario.agent().launch(size), launch()];
  if (fixture === 'cli' && program)
    return [await scenario.cli(program).launch(words, size), launch(...listed(words))];
  const [given = '', ...args] = words;
  const command = hasFolderPart(given) ? path.resolve(rootDir, given) : given;
  return [await scenario.workspace.launch(command, args, size), launch(command, ...listed(args))];
}

export async function record(scenario: Scenario, recording: Recording): Promise<Recorded> {
  const { file, title, rootDir, subject } = recording;
  const { workspace, model, timeline, provider } = scenario;
  const isAgent = subject.fixture === 'agent';

  let session: Session | undefined;
  const name = isAgent ? provider?.name : subject.program ? nameOf(subject.program) : subject.words[0];
  const tty = Tty.take(() => session?.scene() ?? { frame: undefined, bar: [`Starting ${name}…`] });
  if (!tty) throw new Error('A test of this run is using your terminal.');
  try {
    const [terminal, launch] = await start(scenario, recording, sizeIn(tty.size));
    const tempDir = Object.keys(terminal.places).find((place) => terminal.places[place] === '<temp>') ?? '';
    const printer = printerFor(scenario, tempDir, rootDir);
    const steps = new Steps(terminal, isAgent ? provider?.cli : undefined, printer);
    session = new Session(terminal, steps, isAgent ? 'agent' : 'program');
    await session.run(tty);

    const parts = {
      title,
      provider: isAgent ? subject.provider : undefined,
      toRoot: path.relative(file, rootDir),
      launch,
      steps: steps.finish(),
      rules: scriptOf({
        timeline,
        tools: provider?.tools,
        projectDir: workspace.projectDir,
        printer,
        interrupted: steps.interrupted,
      }),
      checks: await fileChecks(workspace, model, printer),
    };
    return {
      source: testFile(parts, printer),
      variables: printer.variables,
      hasSnapshots: steps.hasSnapshots,
    };
  } finally {
    tty.release();
  }
}
