import fs from 'node:fs';
import path from 'node:path';
import matter from 'gray-matter';
import { checkName, inProject, list, read, save } from '../files.js';
import { printList, type SlashCommands, subcommands } from './command.js';

const fileOf = (name: string): string => inProject('skills', name, 'SKILL.md');

function listSkills(): void {
  const names = list(inProject('skills')).filter((name) => fs.existsSync(fileOf(name)));
  printList(
    'skills',
    names.map((name) => `${name}: ${String(matter(read(fileOf(name))).data['description'] ?? '')}`),
  );
}

/** Moves each skill that is a single file into a folder of its own. */
export function migrateSkills(dryRun: boolean): void {
  const moves = list(inProject('skills'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => ({ from: inProject('skills', name), to: fileOf(path.basename(name, '.md')) }))
    .filter(({ to }) => !fs.existsSync(to));
  for (const { from, to } of dryRun ? [] : moves) {
    save(to, read(from));
    fs.rmSync(from);
  }
  printList(
    'skills to migrate',
    moves.map(({ from, to }) => `${dryRun ? 'Would move' : 'Moved'} ${from} to ${to}`),
  );
}

export const skillCommands: SlashCommands = {
  '/skills': { summary: 'List the skills of this project', run: listSkills },
  '/skill': {
    summary: 'Create and list skills',
    usage: ['list | create <name> [description]'],
    run: subcommands({
      list: listSkills,
      create: (_session, [given, ...words]) => {
        const name = checkName('skill', given);
        if (fs.existsSync(fileOf(name))) throw new Error(`The skill "${name}" exists already.`);
        save(fileOf(name), matter.stringify(`# ${name}\n`, { name, description: words.join(' ') }));
        console.log(`Created ${fileOf(name)}`);
      },
    }),
  },
};
