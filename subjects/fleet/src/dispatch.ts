import type { SlashCommands } from './commands/command.js';
import { crewCommands } from './commands/crew.js';
import { projectCommands } from './commands/project.js';
import { skillCommands } from './commands/skills.js';
import { statusCommands } from './commands/status.js';
import type { Session } from './session.js';
import { brainstorm } from './workflows/brainstorm.js';
import { codeReview } from './workflows/code-review.js';
import { feature } from './workflows/feature.js';
import { init } from './workflows/init.js';

const COMMANDS: SlashCommands = {
  '/help': {
    summary: 'List the commands, or explain one',
    usage: ['[command]'],
    run: (_session, [name]) => help(name),
  },
  '/exit': { summary: 'Leave', run: () => undefined },
  ...statusCommands,
  ...crewCommands,
  ...skillCommands,
  ...projectCommands,
  '/feature': feature,
  '/code-review': codeReview,
  '/brainstorm': brainstorm,
  '/init': init,
};

export const COMMAND_NAMES = Object.keys(COMMANDS);

function lookUp(name: string): SlashCommands[string] {
  const command = COMMANDS[name];
  if (!command) throw new Error(`Unknown command ${name}. Type /help for the list.`);
  return command;
}

function help(topic: string | undefined): void {
  if (topic === undefined) {
    const width = process.stdout.columns || Infinity;
    for (const [name, { summary }] of Object.entries(COMMANDS)) {
      const line = `${name.padEnd(16)} ${summary}`;
      console.log(line.length > width ? `${line.slice(0, width - 1)}…` : line);
    }
    return;
  }
  const name = topic.replace(/^\/?/, '/');
  const { summary, usage = [''] } = lookUp(name);
  console.log([summary, ...usage.map((form) => `Usage: ${name} ${form}`.trim())].join('\n'));
}

/** Runs a slash command, or gives anything else to the model. */
export async function dispatch(session: Session, line: string): Promise<void> {
  if (!line.startsWith('/')) return session.chat(line);
  const words = [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  await lookUp(words[0] ?? '').run(session, words.slice(1));
}
