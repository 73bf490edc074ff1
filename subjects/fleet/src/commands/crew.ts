import fs from 'node:fs';
import { parseArgs } from 'node:util';
import matter from 'gray-matter';
import * as z from 'zod/mini';
import { checkName, inProject, list, read, save } from '../files.js';
import type { Session } from '../session.js';
import { printList, type SlashCommands, subcommands } from './command.js';

const crewSchema = z.object({
  name: z.string(),
  description: z._default(z.string(), ''),
  mcpServers: z._default(
    z.record(z.string(), z.object({ command: z.string(), args: z.array(z.string()) })),
    {},
  ),
  instructions: z.string(),
});
const bundleSchema = z.object({ bundle: z.literal(1), crew: crewSchema });

type Crew = z.infer<typeof crewSchema>;

const SUFFIX = '.crew.md';
const ACTIVE_FILE = inProject('active-crew');
const fileOf = (name: string | undefined): string => inProject('crews', checkName('crew', name) + SUFFIX);

function load(name: string | undefined): Crew {
  if (!fs.existsSync(fileOf(name))) throw new Error(`There is no crew "${name}". See /crew list.`);
  const { data, content } = matter(read(fileOf(name)));
  return crewSchema.parse({ ...data, instructions: content.trim() });
}

function store({ instructions, ...frontMatter }: Crew): void {
  save(fileOf(frontMatter.name), matter.stringify({ content: instructions }, frontMatter));
}

function unusedName(name: string | undefined): string {
  if (fs.existsSync(fileOf(name))) throw new Error(`The crew "${name}" exists already.`);
  return checkName('crew', name);
}

function add(crew: Crew): void {
  store(crew);
  console.log(`Created ${fileOf(crew.name)}`);
}

export function activeCrew(): Crew | undefined {
  return fs.existsSync(ACTIVE_FILE) ? load(read(ACTIVE_FILE).trim()) : undefined;
}

function listCrews(): void {
  const active = activeCrew()?.name;
  const names = list(inProject('crews')).flatMap((file) =>
    file.endsWith(SUFFIX) ? file.slice(0, -SUFFIX.length) : [],
  );
  printList(
    'crews',
    names.map((name) => (name === active ? `${name} (active)` : name)),
  );
}

async function generate(session: Session, args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { prompt: { type: 'string' } },
  });
  const name = unusedName(positionals[0]);
  if (!values.prompt) throw new Error('Say what the crew is for: /crew generate <name> --prompt "…".');
  const task = `Write the instructions for a crew of agents, with a section for each role.\nPurpose: ${values.prompt}`;
  add({
    name,
    description: values.prompt,
    mcpServers: {},
    instructions: await session.draft(task, inProject('crews')),
  });
}

function importBundle(file = ''): void {
  let crew: Crew;
  try {
    crew = bundleSchema.parse(JSON.parse(read(file))).crew;
  } catch {
    throw new Error(`${file} is not a crew bundle. Make one with /crew export.`);
  }
  add({ ...crew, name: unusedName(crew.name) });
}

const mcp = subcommands({
  add: (_session, [name, server, command, ...args]) => {
    const crew = load(name);
    if (!command) throw new Error('Give the command that starts the server.');
    store({ ...crew, mcpServers: { ...crew.mcpServers, [checkName('server', server)]: { command, args } } });
    console.log(`Added ${server} to ${name}`);
  },
  remove: (_session, [name, server = '']) => {
    const crew = load(name);
    const { [server]: removed, ...mcpServers } = crew.mcpServers;
    if (!removed) throw new Error(`The crew "${name}" has no server "${server}".`);
    store({ ...crew, mcpServers });
    console.log(`Removed ${server} from ${name}`);
  },
});

export const crewCommands: SlashCommands = {
  '/crews': { summary: 'List the crews of this project', run: listCrews },
  '/crew': {
    summary: 'Create, share and activate crews of agents',
    usage: [
      'list | create <name> [description] | activate <name> | stop',
      'generate <name> --prompt <text>',
      'mcp add <crew> <server> <command…> | mcp remove <crew> <server>',
      'export <name> <file> | import <file>',
    ],
    run: subcommands({
      list: listCrews,
      create: (_session, [name, ...words]) => {
        const description = words.join(' ');
        add({
          name: unusedName(name),
          description,
          mcpServers: {},
          instructions: `# ${name}\n\n${description}`,
        });
      },
      activate: (_session, [name]) => {
        save(ACTIVE_FILE, load(name).name);
        console.log(`Activated ${name}`);
      },
      stop: () => {
        const crew = activeCrew();
        fs.rmSync(ACTIVE_FILE, { force: true });
        console.log(crew ? `Stopped ${crew.name}` : 'No active crew.');
      },
      export: (_session, [name, file = `${name}.crew.json`]) => {
        save(file, JSON.stringify({ bundle: 1, crew: load(name) }, null, 2));
        console.log(`Exported ${name} to ${file}`);
      },
      import: (_session, [file]) => importBundle(file),
      generate,
      mcp,
    }),
  },
};
