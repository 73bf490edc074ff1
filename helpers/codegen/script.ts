// Writes the conversation as rules of `model.when`.
import path from 'node:path';
import { type Identified, identify } from '../model/tools/kind.js';
import { type ModelCall, type ModelRequest, textOf, type ToolCall } from '../protocols/conversation.js';
import { textsInPatch } from '../providers/patch.js';
import type { ProviderTools, ToolKind } from '../providers/tools.js';
import type { Timeline } from '../timeline/timeline.js';
import { call, Code, type Printer, WIDTH } from './printer.js';

interface ScriptParts {
  timeline: Timeline;
  tools: ProviderTools | undefined;
  projectDir: string;
  printer: Printer;
  /** The calls during which the person interrupted. A CLI may also hang up on an answer that it has read whole. */
  interrupted: Set<ModelCall>;
}

/** The answers to one prompt. */
interface Chain {
  request: ModelRequest;
  turns: ModelCall[];
}

/** The values that each portable tool takes, in order. */
const PARAMETERS: Partial<Record<ToolKind, string[]>> = {
  shell: ['command'],
  read: ['path'],
  write: ['path', 'text'],
  edit: ['path', 'old', 'new'],
  skill: ['name'],
  subagent: ['task'],
};

function chainsOf(calls: ModelCall[]): Chain[] {
  const chains: Chain[] = [];
  for (const modelCall of calls) {
    const { request, side, reply, aborted, endedAt } = modelCall;
    // A call that failed has been tried again, or has left nothing to script.
    if (!request || side || (!reply && !aborted && endedAt !== undefined)) continue;
    const chain = request.turn > 1 && chains.findLast((known) => known.request.user === request.user);
    if (chain) chain.turns.splice(request.turn - 1, Infinity, modelCall);
    else chains.push({ request, turns: [modelCall] });
  }
  return chains;
}

function portable({ kind, values, text }: Identified, projectDir: string): Code | undefined {
  const all = { ...textsInPatch(text ?? ''), ...values };
  const file =
    typeof all['path'] === 'string' && path.relative(projectDir, path.resolve(projectDir, all['path']));
  if (file && !file.startsWith('..')) all['path'] = file;
  const args = PARAMETERS[kind]?.map((name) => all[name]);
  if (!args?.every((arg) => typeof arg === 'string') || (kind === 'edit' && !all['old'])) return undefined;
  return call(
    `tool.${kind}`,
    ...args,
    ...(kind === 'subagent' && all['name'] ? [{ name: all['name'] }] : []),
  );
}

function toolCalls(made: ToolCall, { tools, projectDir, timeline }: ScriptParts): Code[] {
  return identify({ ...made, arguments: timeline.secrets.mask(made.arguments) }, tools).map(
    (one) =>
      portable(one, projectDir) ??
      call('tool.named', one.name, one.text === undefined ? one.input : { input: one.text }),
  );
}

function turnOf(modelCall: ModelCall, parts: ScriptParts): Code {
  const { reply, aborted } = modelCall;
  const text = reply && parts.timeline.secrets.mask(textOf(reply));
  // The person stopped it, so the test must find it under way.
  if (!reply || (aborted && parts.interrupted.has(modelCall)))
    return text ? call('.say', [text, call('model.gate')]) : call('.stall');
  const calls = reply.toolCalls.flatMap((made) => toolCalls(made, parts));
  return calls.length > 0 ? call('.call', ...calls) : call('.say', text);
}

/** The first rule that matches answers, so a rule goes before those that would take its prompt. */
export function scriptOf(parts: ScriptParts): string[] {
  const { timeline, printer } = parts;
  const rules: { user: string; source: string }[] = [];
  for (const { request, turns } of chainsOf(timeline.calls)) {
    const { user, compaction, messages } = request;
    const isRepeated = rules.some((rule) => rule.user === user);
    const text =
      isRepeated &&
      messages
        .findLast(({ role }) => role === 'assistant')
        ?.text.trim()
        .slice(0, 80);
    const match = compaction ? { compaction } : { user, ...(text && { text }) };
    const links = [call('.when', match), ...turns.map((turn) => turnOf(turn, parts))];
    const flat = [new Code('model'), ...links].map((link) => printer.flat(link)).join('');
    const source =
      flat.length + 2 < WIDTH && links.length < 3
        ? flat
        : ['model', ...links.map((link) => printer.print(link, '    '))].join('\n    ');
    const rival = rules.findIndex((rule) => user.includes(rule.user));
    rules.splice(rival < 0 ? rules.length : rival, 0, { user, source });
  }
  return rules.map(({ source }) => source);
}
