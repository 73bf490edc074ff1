import path from 'node:path';
import { parseArgs } from 'node:util';
import type { SlashCommand } from '../commands/command.js';
import { inProject, save, slugOf } from '../files.js';
import type { Session } from '../session.js';

export const brainstormFile = (slug: string): string => inProject('brainstorms', slug, '00-brainstorming.md');

function count(flag: string, text: string, least: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${flag} needs a whole number from ${least}, but it is "${text}".`);
}

/** In each round the agents give their views, and then one more call sums them up. Returns the slug. */
export async function runBrainstorm(
  session: Session,
  topic: string,
  rounds: number,
  agents: number,
): Promise<string> {
  const slug = slugOf(topic);
  const folder = path.dirname(brainstormFile(slug));
  let notes = `# Brainstorm: ${topic}\n`;

  for (let round = 1; round <= rounds; round++) {
    const views: string[] = [];
    while (views.length < agents) {
      const batch = Array.from(
        { length: Math.min(session.flags.maxWorkers, agents - views.length) },
        (_, index) =>
          session.draft(`As agent ${views.length + index + 1}, give a view of your own.\n\n${notes}`, folder),
      );
      views.push(...(await Promise.all(batch)));
    }
    const ideas = await session.draft(
      ['Brainstorm the best ideas on this topic.', notes, ...views].join('\n\n'),
      folder,
    );
    notes += `\n## Round ${round}\n\n${ideas}`;
    save(brainstormFile(slug), notes);
  }
  console.log(`Wrote ${brainstormFile(slug)}`);
  return slug;
}

export const brainstorm: SlashCommand = {
  summary: 'Collect ideas on a topic',
  usage: ['<topic> [--rounds <count>] [--agents <count>]'],
  async run(session, args) {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: { rounds: { type: 'string', default: '2' }, agents: { type: 'string', default: '2' } },
    });
    if (positionals.length === 0) throw new Error('Give a topic: /brainstorm "…".');
    const [rounds, agents] = [count('--rounds', values.rounds, 1), count('--agents', values.agents, 0)];
    await runBrainstorm(session, positionals.join(' '), rounds, agents);
  },
};
