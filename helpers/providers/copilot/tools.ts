import { asPatch, identifyPatch } from '../patch.js';
import type { ProviderTools } from '../tools.js';

const FILE_TOOLS = { write: 'create', path: 'path', text: 'file_text', old: 'old_str', new: 'new_str' };

export const tools: ProviderTools = {
  askUser: (question, choices) => ({
    name: 'ask_user',
    input: {
      message: question,
      requestedSchema: { properties: { choice: { type: 'string', enum: choices } } },
    },
  }),

  shell: (command) => ({
    name: process.platform === 'win32' ? 'powershell' : 'bash',
    input: { command, description: 'Run a command' },
  }),
  read: (file) => ({ name: 'view', input: { path: file } }),
  write: (file, text) => ({ name: 'create', input: { path: file, file_text: text } }),
  mcp: (server, name, input) => ({ name: `${server}-${name}`, input }),
  subagent: (prompt, name = 'general-purpose') => ({
    name: 'task',
    input: {
      name: 'helper',
      description: 'Do a task',
      prompt,
      agent_type: name,
      mode: 'sync',
    },
  }),
  edit: (file, oldText, newText) => ({
    name: 'edit',
    input: { path: file, old_str: oldText, new_str: newText },
  }),
  skill: (name) => ({ name: 'skill', input: { skill: name } }),
  skillBody: /<skill-context name="([^"]+)">/,
  reach: (call, { tools: offered }) => {
    const text = offered.includes('apply_patch') && asPatch(call, FILE_TOOLS);
    return text ? { name: 'apply_patch', input: {}, text } : undefined;
  },
  identify: ({ name, text = '' }) => (name === 'apply_patch' ? identifyPatch(text) : undefined),
  // Its own tools have no dash in their names.
  mcpName: /-/,
  refusal: /^Command (blocked: contains dangerous|not executed\. )/,
  failure:
    /^Path .* does not exist|^Skill ".*" not found|^Tool '.*' does not exist|^Denied by|^Permission denied|^The user rejected|^MCP server '.*': |^Unknown agent_type/,
  success: {
    shell: /with exit code 0>\s*$|^<command started|is still running/,
    write: /^Created file|^Added \d+ file/,
    edit: /^File .* updated|^(Added|Modified|Deleted) \d+ file/,
    skill: /loaded successfully/,
  },
};
