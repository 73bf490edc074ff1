// OpenCode 2's own commands answer before its plugins are loaded, so a plugin of ours asks what has come of them.
import path from 'node:path';
import { SETTLED } from './companion.js';

/** The command that writes the list once its session is idle, and the variable that says where. */
export const [LIST_COMMAND, LIST_VARIABLE] = ['fleetwright-list', 'FLEETWRIGHT_LIST'];

export const listFileIn = (logDir: string): string => path.join(logDir, 'list.json');

export const LISTER = `import { writeFileSync } from 'node:fs';
${SETTLED}
export default {
  id: 'fleetwright.lister',
  async setup(ctx) {
    const file = process.env.${LIST_VARIABLE};
    if (!file) return;
    const execute = async ({ sessionID }) => {
      await ctx.session.wait({ sessionID });
      // Only a transform is shown what a server is started with.
      const configs = {};
      await ctx.mcp.transform((editor) => void Object.assign(configs, Object.fromEntries(editor.list())));
      const servers = await settled(ctx);
      const list = { servers: servers.map((server) => ({ ...configs[server.name], ...server })) };
      for (const kind of ['plugin', 'command', 'agent', 'skill']) list[kind] = (await ctx[kind].list()).data;
      list.tool = (await ctx.tool.list()).map(({ id }) => id).filter((id) => !servers.some((one) => isOf(one, id)));
      writeFileSync(file, JSON.stringify(list));
    };
    await ctx.command.transform((editor) => editor.add({ name: '${LIST_COMMAND}', execute }));
  },
};
`;
