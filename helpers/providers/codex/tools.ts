import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { shellWord } from '../../process/command.js';
import { ALLOW_NAMESPACES } from '../../process/run-error.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import { asObject, asObjects, asString, parseJson, withoutUndefined } from '../../text/json.js';
import { callsInCode } from '../code-calls.js';
import { identifyPatch, patchFor } from '../patch.js';
import { oneQuestion } from '../questions.js';
import type { NamedCall, OfferedSkill, ProviderTools } from '../tools.js';
import { asCode, EXEC } from './code-mode.js';

const SPAWN = 'multi_agent_v1.spawn_agent';
/** Takes its place for the newer models. */
const SPAWN_TASK = 'collaboration.spawn_agent';
const LONGEST_WAIT_MS = 600_000;

/** Left to itself, it takes the shell of the user's account, which on a Mac is zsh. */
const IN_BASH = process.platform === 'win32' ? {} : { shell: 'bash' };

const NOTHING_RAN =
  'Codex cannot start its own sandbox here, so a call that it puts in there does not run, and fails its test.';
const WITHOUT_IT = "Or give the start `permissions: 'allow'`, which needs no sandbox.";

/** Codex asks for permission only when the model says that a command must leave the sandbox. */
function shell(cmd: string): NamedCall {
  const asking = { sandbox_permissions: 'require_escalated', justification: 'It may change files.' };
  return { name: 'exec_command', input: { cmd, ...IN_BASH, ...asking } };
}

/** Spawning returns at once with an id. The answer takes a second call. */
function waitForSpawned({ messages, toolResults }: ModelRequest): NamedCall[] {
  const calls = messages.findLast(({ role }) => role === 'assistant')?.toolCalls ?? [];
  return toolResults.flatMap(({ callId, text }): NamedCall | [] => {
    const call = calls.find(({ id }) => id === callId);
    const called = call?.name === EXEC ? callsInCode(call.arguments)[0]?.name : call?.name;
    const { agent_id: id, task_name: task } = asObject(parseJson(text.slice(text.indexOf('{'))));
    const input = { timeout_ms: LONGEST_WAIT_MS };
    if (called === SPAWN && id)
      return { name: 'multi_agent_v1.wait_agent', input: { targets: [id], ...input } };
    return called === SPAWN_TASK && task ? { name: 'collaboration.wait_agent', input } : [];
  });
}

const identifier = (name: string): string => name.replace(/\W/g, '_');

/** Its tool set follows the model's name. */
function reach(call: NamedCall, { tools: offered, messages }: ModelRequest): NamedCall | undefined {
  if (call.name === SPAWN && offered.includes(SPAWN_TASK)) {
    const task = {
      task_name: `task_${messages.length}_${randomBytes(2).toString('hex')}`,
      fork_turns: 'none',
    };
    return { name: SPAWN_TASK, input: { ...call.input, ...task } };
  }
  const namesake = offered.find((name) => name.split('.').at(-1) === call.name.split('.').at(-1));
  if (namesake && !call.name.startsWith('mcp__')) return { ...call, name: namesake };
  if (offered.includes(EXEC)) return asCode(call);
  if (call.name === 'apply_patch') return shell(`apply_patch <<'END_OF_PATCH'\n${call.text}\nEND_OF_PATCH`);
  // A tool that it defers can be called without a search.
  return offered.includes('tool_search') && /^(mcp__|multi_agent)/.test(call.name) ? call : undefined;
}

/** The list names a skill's file from one of several roots. */
function skills({ system }: ModelRequest): OfferedSkill[] {
  const roots = new Map([...system.matchAll(/^- `(r\d+)` = `(.*)`$/gm)].map(([, id, dir]) => [id, dir]));
  return [...system.matchAll(/^- (.+?): .*\(file: (.*)\)$/gm)].map(([, name = '', file = '']) => ({
    name,
    path: file.replace(/^r\d+/, (id) => roots.get(id) ?? id),
  }));
}

const WORD = String.raw`('(?:[^']|'\\'')*'|[^\s'";|&<>$]+)`;
const READ = new RegExp(String.raw`^(?:cat|sed -n \S+) ${WORD}$`);
const WRITE = new RegExp(`^mkdir -p ${WORD} && printf %s ${WORD} > ${WORD}$`);
const unquoted = (word = ''): string => word.replaceAll("'\\''", "'").replace(/^'([^]*)'$/, '$1');

/** Files are read and written through its shell. */
function identify({ name, input, text }: NamedCall): ReturnType<NonNullable<ProviderTools['identify']>> {
  const command = asString(input['cmd']);
  if (name === SPAWN_TASK)
    return { kind: 'subagent', values: { task: input['message'], name: input['agent_type'] } };
  if (/request_user_input/.test(name))
    return { kind: 'askUser', values: { question: asObjects(input['questions'])[0]?.['question'] } };
  if (name === 'apply_patch' || command.startsWith('apply_patch <<')) return identifyPatch(text ?? command);
  if (name !== 'exec_command') return undefined;
  const [, , content, written] = WRITE.exec(command) ?? [];
  if (written) return { kind: 'write', values: { path: unquoted(written), text: unquoted(content) } };
  const [, read] = (!input['sandbox_permissions'] && READ.exec(command)) || [];
  return read ? { kind: 'read', values: { path: unquoted(read) } } : { kind: 'shell', values: { command } };
}

export const tools: ProviderTools = {
  askUser: (question, choices) => ({
    name: 'message_user.request_user_input',
    input: oneQuestion(question, choices, { id: 'choice' }),
  }),

  shell,
  // It has no tools for files, and its patches cannot leave out a last newline.
  read: (file) => ({ name: 'exec_command', input: { cmd: `cat ${shellWord(file)}`, ...IN_BASH } }),
  write: (file, text) =>
    shell(`mkdir -p ${shellWord(path.dirname(file))} && printf %s ${shellWord(text)} > ${shellWord(file)}`),
  mcp: (server, name, input) => ({ name: `mcp__${identifier(server)}.${identifier(name)}`, input }),
  subagent: (message, name) => ({ name: SPAWN, input: withoutUndefined({ message, agent_type: name }) }),
  edit: (file, oldText, newText) => ({
    name: 'apply_patch',
    input: {},
    text: patchFor(file, oldText, newText),
  }),
  skills,
  skillBody: /^<skill>\s*<name>(.+?)<\/name>/,
  reach,
  unwrap: ({ name, text = '' }) => (name === EXEC ? callsInCode(text) : undefined),
  identify,
  failure:
    /^(Process exited with code|Exit code:) -?[1-9]|^Script (failed|error)|^apply_patch verification failed|^(unsupported call|Command blocked|patch rejected)|rejected by user/m,
  refusal: /^(exec_command failed: .*Rejected\(|approval policy is Never; reject)/m,
  faults: [
    [
      /\bbwrap: (Creating new namespace|No permissions|setting up [ug]id map|loopback: |Failed to |Can't mount|pivot_root)/,
      `${NOTHING_RAN} ${ALLOW_NAMESPACES} ${WITHOUT_IT}`,
    ],
    [
      /\bsandbox-exec: sandbox_apply: /,
      `${NOTHING_RAN} macOS allows no sandbox inside another, so give the test \`sandbox: false\`. ${WITHOUT_IT}`,
    ],
  ],
  followUp: waitForSpawned,
};
