// What a fleetwright.yaml says, as plain JSON.
import type { JsonObject } from '../../text/json.js';

/** Where an entry stands. `file` starts at the checked folder. */
export interface Entry {
  file: string;
  line: number;
}

/** `target` is a command, or a path from the project or from `~/`. */
export interface PromisedCall {
  kind: 'blocks' | 'allows';
  tool: 'shell' | 'read' | 'write';
  target: string;
}

export interface PromisedResult {
  kind: 'mcp';
  server: string;
  tool: string;
  input: JsonObject;
  result?: string;
}

export type Claim =
  | PromisedCall
  | PromisedResult
  | { kind: 'context'; text: string }
  | { kind: 'maxAddedTokens'; most: number }
  | { kind: 'needs'; program: string };

/** `name` is that of its row, and `id` is to its findings what a part's is. */
export type Promised = Entry & Claim & { id: string; name: string };

export interface Ignore extends Entry {
  code: string;
  part?: string;
  agent?: string;
  reason: string;
}

/** A name with a text: a command and its arguments, or an option and its value. */
export interface Given extends Entry {
  name: string;
  value: string;
}

export interface Terms {
  agents?: string[];
  promises: Promised[];
  commands: Given[];
  config: Given[];
  ignore: Ignore[];
}

export const NO_TERMS: Terms = { promises: [], commands: [], config: [], ignore: [] };

/** A later file wins. Promises that would share a row's name are numbered. */
export function joinTerms(...all: Terms[]): Terms {
  const counts = new Map<string, number>();
  const numbered = (promise: Promised): Promised => {
    const count = (counts.get(promise.id) ?? 0) + 1;
    counts.set(promise.id, count);
    return count > 1
      ? { ...promise, id: `${promise.id} #${count}`, name: `${promise.name} #${count}` }
      : promise;
  };
  return {
    agents: all.findLast(({ agents }) => agents)?.agents,
    promises: all.flatMap(({ promises }) => promises).map(numbered),
    commands: all.flatMap(({ commands }) => commands),
    config: all.flatMap(({ config }) => config),
    ignore: all.flatMap(({ ignore }) => ignore),
  };
}

/** A key of `config` that is spelt so is set as a variable too. */
export const isVariable = (name: string): boolean => /^[A-Z][A-Z\d_]*$/.test(name);

/** Whether a key of `commands` means this part. It may be written as a person types it. */
export const isNamed = (part: { kind: string; name: string }, key: string, plugin: string): boolean =>
  ['command', 'skill'].includes(part.kind) &&
  [part.name, `${plugin}:${part.name}`].includes(key.replace(/^\//, ''));

/** Tells entries apart. Several may share a line. */
export const keyOfEntry = (entry: Given | Ignore): string => JSON.stringify(entry);
