import { asObject } from '../../text/json.js';
import { oneQuestion } from '../questions.js';
import type { ProviderTools } from '../tools.js';

export const tools: ProviderTools = {
  askUser: (question, choices) => ({
    name: 'ask_user',
    input: oneQuestion(question, choices, { type: 'choice' }),
  }),

  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  read: (file) => ({ name: 'read_file', input: { file_path: file } }),
  write: (file, content) => ({ name: 'write_file', input: { file_path: file, content } }),
  mcp: (server, name, input) => ({ name: `mcp_${server}_${name}`, input }),
  subagent: (prompt, name = 'generalist') => ({ name: 'invoke_agent', input: { agent_name: name, prompt } }),
  finish(response, { toolDefinitions }) {
    const schema = toolDefinitions.find(({ name }) => name === 'complete_task')?.schema;
    // A sub-agent of the user's own gives plain text.
    const isText = asObject(asObject(schema?.['properties'])['result'])['type'] === 'string';
    return schema && { name: 'complete_task', input: { result: isText ? response : { response } } };
  },
  edit: (file, oldText, newText) => ({
    name: 'replace',
    input: { file_path: file, instruction: 'Replace the text.', old_string: oldText, new_string: newText },
  }),
  skill: (name) => ({ name: 'activate_skill', input: { name } }),
  skillBody: /^<activated_skill name="([^"]+)">/,
  refusal: /^Path not in workspace: |^File path '.*' is ignored by configured ignore patterns/,
  failure: /^Exit Code: [1-9]\d*\n(.*\n)?Process Group/m,
};
