import type { ModelRequest } from '../../protocols/conversation.js';
import { asString } from '../../text/json.js';
import { contextOf } from '../offered.js';
import { asPatch, identifyPatch } from '../patch.js';
import { oneQuestion } from '../questions.js';
import type { NamedCall, OfferedSkill, ProviderTools } from '../tools.js';
import { asCode, callsIn, EXECUTE } from './code-mode.js';

const plain = (name: string): string => name.replace(/[^\w-]/g, '_');

const FILE_TOOLS = { write: 'write', path: 'path', text: 'content', old: 'oldString', new: 'newString' };

function reach(call: NamedCall, request: ModelRequest): NamedCall | undefined {
  const patchText = request.tools.includes('patch') && asPatch(call, FILE_TOOLS);
  if (patchText) return { name: 'patch', input: { patchText } };
  // A server with `codemode: false` has tools of the usual kind.
  const name = call.name.replaceAll('.', '_');
  return request.tools.includes(name) ? { ...call, name } : asCode(call, request);
}

/** A skill is loaded by its id, which is the name of its folder. */
const skills = (request: ModelRequest): OfferedSkill[] =>
  [...contextOf(request).matchAll(/<skill>\s*<id>(.*)<\/id>\s*<name>(.*)<\/name>/g)].map(
    ([, name = '', alias]) => ({ name, alias }),
  );

export const tools: ProviderTools = {
  askUser: (question, choices) => ({ name: 'question', input: oneQuestion(question, choices) }),

  shell: (command) => ({ name: 'shell', input: { command } }),
  read: (path) => ({ name: 'read', input: { path } }),
  write: (path, content) => ({ name: 'write', input: { path, content } }),
  edit: (path, oldString, newString) => ({ name: 'edit', input: { path, oldString, newString } }),
  mcp: (server, name, input) => ({ name: `${plain(server)}.${plain(name)}`, input }),
  subagent: (prompt, agent = 'general') => ({
    name: 'subagent',
    input: { description: 'Do a task', prompt, agent },
  }),
  skill: (id) => ({ name: 'skill', input: { id } }),
  skills,
  skillBody: /^<skill_content name="([^"]+)">/,
  reach,
  unwrap: ({ name, input }) => (name === EXECUTE ? callsIn(asString(input['code'])) : undefined),
  identify: ({ name, input }) => (name === 'patch' ? identifyPatch(asString(input['patchText'])) : undefined),
  mcpName: /^(?!opencode\.).+[._]/,
  failure: /^\{"error":\{"type":/,
};
