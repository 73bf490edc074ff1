import type { Session } from '../session.js';

export interface SlashCommand {
  summary: string;
  /** The forms of its arguments. */
  usage?: string[];
  run: (session: Session, args: string[]) => void | Promise<void>;
}

export type SlashCommands = Record<string, SlashCommand>;

/** A command whose first argument picks one of `actions`. */
export function subcommands(actions: Record<string, SlashCommand['run']>): SlashCommand['run'] {
  return (session, [name = 'list', ...args]) => {
    const action = Object.hasOwn(actions, name) ? actions[name] : undefined;
    if (!action) throw new Error(`Unknown action "${name}". Use one of: ${Object.keys(actions).join(', ')}.`);
    return action(session, args);
  };
}

export function printList(things: string, lines: string[]): void {
  console.log(lines.length > 0 ? lines.join('\n') : `No ${things}.`);
}
