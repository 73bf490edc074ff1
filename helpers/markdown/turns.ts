import { asObject, asString, isObject, type JsonObject } from '../text/json.js';
import type { Gate } from '../model/script/gate.js';
import type { Model } from '../model/model.js';
import type { Turn } from '../model/script/turn.js';
import { CHOICES, type ScriptedCall, tool } from '../model/tools/tool.js';
import { nearestNames } from '../text/pattern.js';
import type { CallSite } from '../timeline/call-site.js';
import { FileError } from '../files/file-error.js';
import type { Case } from './parse.js';
import { fill, type Values } from './values.js';
import { parseBlock } from './syntax.js';

const CALLS: Record<string, (turn: JsonObject) => ScriptedCall> = {
  call: (turn) => tool.named(asString(turn['call']), asObject(turn['input'])),
  shell: (turn) => tool.shell(asString(turn['shell'])),
  read: (turn) => tool.read(asString(turn['read'])),
  write: (turn) => tool.write(asString(turn['write']), asString(turn['text'])),
  edit: (turn) => tool.edit(asString(turn['edit']), asString(turn['old']), asString(turn['new'])),
  skill: (turn) => tool.skill(asString(turn['skill'])),
  subagent: (turn) =>
    tool.subagent(asString(turn['subagent']), { name: asString(turn['name']) || undefined }),
  askUser: (turn) => tool.askUser(asString(turn['askUser']), turn['choices'] as string[]),
};
const ANSWERS = ['say', ...Object.keys(CALLS)];
const TEXT_KEYS = [...ANSWERS, 'text', 'old', 'new', 'name', 'hold', 'after', 'open'];
const KEYS = [...TEXT_KEYS, 'input', 'choices', 'forever'];

interface CaseScript {
  /** Text in the prompt that it answers; empty for the case's own prompt. */
  about: string;
  turns: JsonObject[];
  site: CallSite;
}

function problemWith(turn: unknown): string | undefined {
  if (!isObject(turn) || !ANSWERS.some((key) => key in turn)) return `needs one of ${ANSWERS.join(', ')}`;
  const unknown = Object.keys(turn).find((key) => !KEYS.includes(key));
  if (unknown) return `has the key "${unknown}"; did you mean "${nearestNames(unknown, KEYS, 1).join()}"?`;
  if (turn['input'] && !isObject(turn['input'])) return 'needs fields for "input", such as { path: a.txt }';
  if ('edit' in turn && !('old' in turn && 'new' in turn)) return 'needs "old" and "new" beside "edit"';
  if ('askUser' in turn && !CHOICES.accepts(turn['choices'])) return `needs "choices", ${CHOICES.wanted}`;
  const untyped = TEXT_KEYS.find((key) => key in turn && typeof turn[key] !== 'string');
  return untyped && `needs text for "${untyped}"; put it in quotes`;
}

export function scriptsIn({ file, scripts }: Case): CaseScript[] {
  return scripts.map((block) => {
    const turns = parseBlock(file, block);
    if (!Array.isArray(turns))
      throw new FileError(file, block.line, 'a model block is a list of turns, such as "- say: Done."');
    for (const [index, turn] of turns.entries()) {
      const problem = problemWith(turn);
      if (problem) throw new FileError(file, block.line, `turn ${index + 1} ${problem}`);
    }
    return { about: block.about, turns: turns as JsonObject[], site: { file, line: block.line, column: 1 } };
  });
}

/** Makes a case's blocks the model's script. */
export function applyScripts(model: Model, scripts: CaseScript[], prompt: string, values: Values): void {
  const gates = new Map<unknown, Gate>();
  const gate = (name: unknown): Gate | undefined => {
    if (name !== undefined && !gates.has(name)) gates.set(name, model.gate());
    return gates.get(name);
  };

  // The case's own prompt comes first, since it may quote the task that a later block is about.
  for (const { about, turns, site } of scripts.toSorted((a, b) => Number(!!a.about) - Number(!!b.about))) {
    const rule = model.when({ user: about || prompt.split('\n')[0]?.trim() });
    // What is said of the rule then points at its block.
    Object.assign(rule, { site });
    for (const written of turns) {
      if ('askUser' in written) rule.need('askUser');
      if ('subagent' in written) rule.need('subagents');
      rule.reply(async ({ messages }): Promise<Turn> => {
        await gate(written['after'])?.reached();
        gate(written['open'])?.open();
        const turn = fill(
          written,
          values,
          messages.flatMap((entry) => entry.toolResults.map((result) => result.text)),
        );
        const calls = Object.entries(CALLS).flatMap(([key, make]) => (key in turn ? make(turn) : []));
        return { text: asString(turn['say']), calls, gate: gate(turn['hold']) };
      });
    }
    if (turns.at(-1)?.['forever'] === true) rule.forever();
  }
}
