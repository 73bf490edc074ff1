import { asObject, asString } from '../../text/json.js';
import { contextOf } from '../offered.js';
import { oneQuestion } from '../questions.js';
import type { ProviderTools } from '../tools.js';

export const tools: ProviderTools = {
  askUser: (question, choices) => ({
    name: 'ask_user_question',
    input: oneQuestion(question, choices, { multiSelect: false }),
  }),

  shell: (command) => ({ name: 'run_shell_command', input: { command, is_background: false } }),
  read: (file) => ({ name: 'read_file', input: { file_path: file } }),
  write: (file, content) => ({ name: 'write_file', input: { file_path: file, content } }),
  mcp: (server, name, input) => ({ name: `mcp__${server}__${name}`, input }),
  subagent: (prompt, name = 'general-purpose') => ({
    name: 'agent',
    input: { description: 'Do a task', prompt, subagent_type: name, run_in_background: false },
  }),
  edit: (file, oldText, newText) => ({
    name: 'edit',
    input: { file_path: file, old_string: oldText, new_string: newText },
  }),
  readsBeforeEdit: true,
  skill: (name) => ({ name: 'skill', input: { skill: name } }),
  skillBody: /^Base directory for this skill: (.+)/,
  // A deferred tool is listed by its name, and called through another.
  reach: ({ name, input }, request) =>
    contextOf(request).includes(`\n- "${name}"`)
      ? { name: 'tool_call', input: { name, arguments: input } }
      : undefined,
  unwrap: ({ name, input }) =>
    name === 'tool_call'
      ? [{ name: asString(input['name']), input: asObject(input['arguments']) }]
      : undefined,
  refusal: /^Blocked: (standalone )?sleep /,
  failure: /^File not found: |^Tool ".*" not found|^MCP tool '.*' reported tool error/,
  success: {
    shell: /^Exit Code: 0$|^Background /m,
    write: /^Successfully (created|overwrote)/,
    edit: /has been updated|^Created new file/,
    skill: /^Base directory|already loaded/,
  },
};
