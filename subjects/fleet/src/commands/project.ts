import fs from 'node:fs';
import { checkName, inProject, list, read } from '../files.js';
import { git, gitLines } from '../git.js';
import { CONTEXT_FILE } from '../workflows/init.js';
import { printList, type SlashCommands, subcommands } from './command.js';

function contextStatus(): void {
  if (!fs.existsSync(CONTEXT_FILE)) return console.log('No context. Run /init.');
  console.log(`${CONTEXT_FILE}: ${read(CONTEXT_FILE).trimEnd().split('\n').length} lines`);
}

function listLoops(): void {
  const describe = (file: string): string => {
    const { every, prompt } = JSON.parse(read(inProject('loops', file))) as { every: string; prompt: string };
    return `${file.replace(/\.json$/, '')}: every ${every}: ${prompt}`;
  };
  printList('loops', list(inProject('loops')).map(describe));
}

function listEntries(): void {
  const branches = gitLines('branch', '--list', '--format=%(refname:short)', 'compete/*');
  printList(
    'competing branches',
    branches.map((name) => `${name}:${git('diff', '--shortstat', `HEAD...${name}`)}`),
  );
}

export const projectCommands: SlashCommands = {
  '/diff': {
    summary: 'Show the uncommitted changes',
    run: () => console.log(git('diff', 'HEAD') || 'No changes.'),
  },
  '/worktree': {
    summary: 'List and add git worktrees',
    usage: ['list | add <name>'],
    run: subcommands({
      list: () => console.log(git('worktree', 'list')),
      add: (_session, [name]) => {
        const dir = inProject('worktrees', checkName('worktree', name));
        git('worktree', 'add', dir);
        console.log(`Created ${dir}`);
      },
    }),
  },
  '/context-status': { summary: 'Say whether /init has described this project', run: contextStatus },
  '/scopes': {
    summary: 'List the parts of the project that have a context file',
    run: () =>
      printList(
        'scopes',
        list(inProject('context', 'scopes')).map((file) => file.replace(/\.md$/, '')),
      ),
  },
  '/loops': { summary: 'List the recurring prompts', run: listLoops },
  '/compete': { summary: 'Compare the compete/* branches with this one', run: listEntries },
};
