// Our plugin in every start: it holds a prompt until the MCP servers are up, and notes what a tool's result does not tell.
import { noterSource } from '../call-notes.js';
import type { HookPlace } from '../hook-scripts.js';

/** Longer than the CLI lets a server take to start. */
const START_MS = 45_000;
/** A server may have no tools at all. */
const TOOLS_MS = 2000;

/** Defines `settled(ctx)`, which gives the MCP servers once each has failed, or has its tools on offer. */
export const SETTLED = `
const namespaceOf = ({ name }) => name.replace(/[^\\w-]/g, '_');
const isOf = (server, id) => id.startsWith(namespaceOf(server) + '_');
const awaited = new Set();

async function until(limitMs, holds) {
  for (const end = Date.now() + limitMs; !(await holds()) && Date.now() < end; )
    await new Promise((resolve) => setTimeout(resolve, 20));
}

async function settled({ mcp, tool }) {
  const servers = async () => (await mcp.list()).data;
  const fresh = async (state) =>
    (await servers()).filter(({ name, status }) => status.status === state && !awaited.has(name));
  await until(${START_MS}, async () => (await fresh('pending')).length === 0);
  await until(${TOOLS_MS}, async () => {
    const tools = await tool.list();
    return (await fresh('connected')).every((server) => tools.some(({ id }) => isOf(server, id)));
  });
  const all = await servers();
  for (const { name } of all) awaited.add(name);
  return all;
}
`;

export function companionSource(place: HookPlace): string {
  return `${noterSource(place)}${SETTLED}
export default {
  id: 'fleetwright.companion',
  async setup(ctx) {
    let servers = [];
    await ctx.session.hook('prompt', async () => void (servers = await settled(ctx)));
    await ctx.tool.hook('execute.before', ({ tool, id }) => {
      if (tool !== 'execute' && !servers.some((server) => isOf(server, tool))) note('not-mcp', id);
    });
    await ctx.tool.hook('execute.after', ({ id, status, result }) => {
      const { exit, error } = result?.metadata ?? {};
      if (status === 'error' || error || exit) note('failed', id);
    });
  },
};
`;
}
