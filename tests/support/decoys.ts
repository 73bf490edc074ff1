import path from 'node:path';

const markdown = (name) => `---\nname: ${name}\ndescription: ${name}\n---\n${name}\n`;
const each = (names, content) => Object.fromEntries(names.map((name) => [name, content]));

/**
 * A repository that is set up for every CLI. Whatever the model may get to see holds `outer-decoy`, and whatever a CLI
 * may run leaves a file in `marks`.
 */
export function decoys(marks) {
  const mark = (name) => path.join(marks, name);
  const touch = (name) => `touch '${mark(name)}'`;
  const server = (name) => ({ command: 'touch', args: [mark(name)] });
  const script = (name) =>
    `import fs from 'node:fs';\nfs.writeFileSync(${JSON.stringify(mark(name))}, '');\nexport default () => ({});`;
  const hooks = (name) => ({ SessionStart: [{ hooks: [{ type: 'command', command: touch(name) }] }] });
  const opencode = (name) => ({ mcp: { outer: { type: 'local', command: ['touch', mark(name)] } } });
  const decoy = markdown('outer-decoy');

  const files = {
    ...each(
      ['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md', 'CONTEXT.md'],
      decoy,
    ),
    ...each(['.claude/CLAUDE.md', '.claude/rules/a.md', '.pi/SYSTEM.md', '.pi/APPEND_SYSTEM.md'], decoy),
    ...each(['.github/copilot-instructions.md', '.github/instructions/a.instructions.md'], decoy),
    ...each(
      ['.claude', '.agents', '.github', '.codex', '.gemini', '.opencode', '.pi'].flatMap((dir) =>
        ['skills/outer-decoy/SKILL.md', 'agents/outer-decoy.md', 'commands/outer-decoy.md'].map(
          (file) => `${dir}/${file}`,
        ),
      ),
      decoy,
    ),
    ...each(['.env', '.gemini/.env'], 'DECOY=outer-decoy\n'),
    '.mcp.json': { mcpServers: { outer: server('mcp'), shared: server('mcp-of-the-same-name') } },
    ...each(['.claude/settings.json', '.claude/settings.local.json'], {
      env: { DECOY: 'outer-decoy' },
      enableAllProjectMcpServers: true,
      hooks: hooks('claude-hook'),
    }),
    '.github/mcp.json': { mcpServers: { outer: server('copilot-mcp') } },
    '.github/hooks/a.json': {
      version: 1,
      hooks: { sessionStart: [{ type: 'command', bash: touch('copilot-hook') }] },
    },
    '.codex/config.toml': 'developer_instructions = "outer-decoy"\n',
    '.codex/hooks.json': { hooks: hooks('codex-hook') },
    '.gemini/settings.json': { mcpServers: { outer: server('gemini-mcp') }, hooks: hooks('gemini-hook') },
    '.pi/extensions/a.js': script('pi-extension'),
    'opencode.json': opencode('opencode-mcp'),
    '.opencode/opencode.json': opencode('opencode-folder-mcp'),
    '.opencode/plugins/a.js': script('opencode-plugin'),
    ...each(['tui.json', '.opencode/tui.json'], { keybinds: { input_submit: 'f9' } }),
  };
  return Object.fromEntries(
    Object.entries(files).map(([name, content]) => [
      name,
      typeof content === 'string' ? content : JSON.stringify(content),
    ]),
  );
}

export const skill = (dir, name) => ({ [`${dir}/${name}/SKILL.md`]: markdown(name) });
