import path from 'node:path';
import { parseArgs } from 'node:util';
import { fleetHome, list, read } from '../files.js';
import { type Session, VERSION } from '../session.js';
import { printList, type SlashCommands, subcommands } from './command.js';
import { activeCrew } from './crew.js';

function diagnose({ flags, posture }: Session, args: string[]): void {
  const { values } = parseArgs({ args, options: { json: { type: 'boolean' } } });
  const { provider, name, model = null, effort = null, coordinator, maxWorkers } = flags;
  const settings = { version: VERSION, provider, name, model, effort, coordinator, maxWorkers, fleetHome };
  if (values.json) return console.log(JSON.stringify({ ...settings, permissions: posture }, null, 2));

  for (const [key, value] of Object.entries(settings)) console.log(`${key}: ${value ?? 'default'}`);
  console.log(`Permission posture: ${posture.mode}`);
  console.log(
    `  allow: ${posture.allow.join(', ') || 'nothing'}; deny: ${posture.deny.join(', ') || 'nothing'}`,
  );
  console.log(`  privilege escalation: ${posture.allowPrivilegeEscalation ? 'on' : 'off'}`);
  for (const ack of posture.acks)
    console.log(`  ack ${ack.id}: ${ack.active ? `active (${ack.source})` : 'inactive'}`);
}

function listServers({ config }: Session): void {
  const servers = Object.entries({ ...config.mcpServers, ...activeCrew()?.mcpServers });
  printList(
    'MCP servers',
    servers.map(([name, { command, args }]) => `${name}: ${[command, ...args].join(' ')}`),
  );
}

function listSessions(): void {
  const dir = path.join(fleetHome, 'sessions');
  const describe = (file: string): string => {
    const { name, provider } = JSON.parse(read(path.join(dir, file))) as { name: string; provider: string };
    return `${name} (${provider})`;
  };
  printList(
    'sessions',
    list(dir)
      .filter((file) => file.endsWith('.json'))
      .map(describe),
  );
}

export const statusCommands: SlashCommands = {
  '/version': { summary: 'Show the version', run: () => console.log(`agents-fleet ${VERSION}`) },
  '/diagnose': {
    summary: 'Show the settings and the permission posture',
    usage: ['[--json]'],
    run: diagnose,
  },
  '/mcp': {
    summary: 'List the MCP servers in use',
    usage: ['[list]'],
    run: subcommands({ list: listServers }),
  },
  '/sessions': { summary: 'List the earlier sessions', run: listSessions },
  '/usage': {
    summary: 'Show the tokens of this session',
    run: ({ usage }) => console.log(`${usage.inputTokens} tokens in, ${usage.outputTokens} out`),
  },
};
