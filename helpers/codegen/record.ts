// One recording, from the launch to the source of its test.
import path from 'node:path';
import { TERMINAL_DEFAULTS } from '../launch/launcher.js';
import type { LaunchOptions } from '../launch/options.js';
import { hasFolderPart } from '../process/command.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Size } from '../screen/frame.js';
import type { Terminal } from '../terminal/terminal.js';
import { Tty } from '../terminal/tty.js';
import { fileChecks } from './files.js';
import { call } from './printer.js';
import { scriptOf } from './script.js';
import { Session } from './session.js';
import { Steps } from './steps.js';
import { printerFor, testFile } from './test-file.js';

export interface Recording {
  /** The spec file, absolute. */
  file: string;
  title: string;
  rootDir: string;
  /** The provider as the person named it. Without one, `command` is started. */
  agent: string | undefined;
  command: string[];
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

export async function record(scenario: Scenario, recording: Recording): Promise<Recorded> {
  const { file, title, rootDir, agent } = recording;
  const { workspace, model, timeline, provider } = scenario;
  const [given = '', ...args] = recording.command;
  const command = hasFolderPart(given) ? path.resolve(rootDir, given) : given;

  let session: Session | undefined;
  const tty = Tty.take(() => session?.scene() ?? { frame: undefined, bar: [`Starting ${agent ?? given}…`] });
  if (!tty) throw new Error('A test of this run is using your terminal.');
  try {
    const size = sizeIn(tty.size);
    const options = Object.keys(size).length > 0 ? [size] : [];
    const terminal: Terminal = await (agent
      ? scenario.agent().launch(size)
      : workspace.launch(command, args, size));
    const tempDir = Object.keys(terminal.places).find((place) => terminal.places[place] === '<temp>') ?? '';
    const printer = printerFor(scenario, tempDir, rootDir);
    const steps = new Steps(terminal, provider?.cli, printer);
    session = new Session(terminal, steps, agent ? 'agent' : 'program');
    await session.run(tty);

    const launch = agent
      ? call('const terminal = await agent.launch', ...options)
      : call(
          'const terminal = await workspace.launch',
          command,
          ...(args.length + options.length > 0 ? [args] : []),
          ...options,
        );
    const parts = {
      title,
      provider: agent,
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
