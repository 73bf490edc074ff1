import { Command, InvalidArgumentError, Option } from 'commander';
import { migrateSkills } from './commands/skills.js';
import { dispatch } from './dispatch.js';
import { interact } from './interactive.js';
import { EFFORTS, type Flags, PROVIDERS, Session, VERSION } from './session.js';

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

async function start(flags: Flags): Promise<void> {
  const session = new Session(flags);
  try {
    if (flags.prompt === undefined) await interact(session);
    else await dispatch(session, flags.prompt);
  } finally {
    await session.close();
  }
}

const program = new Command('agents-fleet')
  .description('A small agent CLI on the Claude Agent SDK or the Copilot SDK.')
  .version(VERSION)
  .addOption(new Option('--provider <name>', 'the agent runtime').choices(PROVIDERS).default('copilot'))
  .option('-p, --prompt <text>', 'run one prompt or slash command, then exit')
  .option('--unattended', 'never ask: refuse whatever would need permission')
  .option('--yolo', 'allow every tool; needs the security acknowledgements')
  .option('--acknowledge-all-sec', 'give all security acknowledgements')
  .option('--no-coordinator', 'do not tell the model to coordinate a crew')
  .option('--name <name>', 'name the session', 'default')
  .addOption(new Option('--effort <level>', 'reasoning effort').choices(EFFORTS))
  .option('--model <id>', 'the model to ask for')
  .option('--max-workers <count>', 'agents that may work at once', positive, 4)
  .action(start);

program
  .command('skills')
  .description('maintain skills')
  .command('migrate')
  .description('move skills/<name>.md to skills/<name>/SKILL.md')
  .option('--dry-run', 'only say what would move')
  .action((options: { dryRun?: boolean }) => migrateSkills(options.dryRun ?? false));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`Error: ${(error as Error).message}`);
  process.exitCode = 1;
}
