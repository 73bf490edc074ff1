import { asString } from '../../text/json.js';
import { asPatch, identifyPatch } from '../patch.js';
import { oneQuestion } from '../questions.js';
import type { ProviderTools } from '../tools.js';

const FILE_TOOLS = { write: 'write', path: 'filePath', text: 'content', old: 'oldString', new: 'newString' };

export const tools: ProviderTools = {
  askUser: (question, choices) => ({ name: 'question', input: oneQuestion(question, choices) }),

  shell: (command) => ({ name: 'bash', input: { command } }),
  read: (filePath) => ({ name: 'read', input: { filePath } }),
  write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  mcp: (server, name, input) => ({ name: `${server}_${name}`, input }),
  subagent: (prompt, name = 'general') => ({
    name: 'task',
    input: { description: 'Do a task', prompt, subagent_type: name },
  }),
  edit: (filePath, oldString, newString) => ({ name: 'edit', input: { filePath, oldString, newString } }),
  skill: (name) => ({ name: 'skill', input: { name } }),
  skillBody: /^<skill_content name="([^"]+)">/,
  skillFaults: [
    [
      /^ripgrep execution failed/,
      'opencode loads a skill with ripgrep, and could neither find nor download it. Install ripgrep, so that `rg` is on PATH.',
    ],
  ],
  reach: (call, { tools: offered }) => {
    const patchText = offered.includes('apply_patch') && asPatch(call, FILE_TOOLS);
    return patchText ? { name: 'apply_patch', input: { patchText } } : undefined;
  },
  identify: ({ name, input }) =>
    name === 'apply_patch' ? identifyPatch(asString(input['patchText'])) : undefined,
  mcpName: /^(?!apply_patch$|plan_(enter|exit)$|\w+_mcp_resource).+_/,
  failure: /^The user (rejected|has specified a rule)|^The arguments provided to the tool are invalid/,
  success: {
    read: /^<path>|read successfully/,
    write: /^Wrote file successfully|^Success\. Updated/,
    edit: /^Edit applied successfully|^Success\. Updated/,
    skill: /^<skill_content/,
  },
};
