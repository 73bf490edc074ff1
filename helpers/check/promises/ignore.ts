// Which findings an `ignore` accepts.
import path from 'node:path';
import { nameIn } from '../../providers/registry.js';
import { CODES, type Code, type Finding } from '../finding.js';
import type { Observation } from '../observation.js';
import type { Ignore } from './terms.js';

/** These say that the check has not worked, and nothing about the plugin. */
const NEVER_IGNORED: Code[] = ['invalid-plugin', 'cli-broken', 'check-unfinished', 'unused-entry'];

export const IGNORABLE = (Object.keys(CODES) as Code[]).filter(
  (code) => CODES[code] !== 'skip' && !NEVER_IGNORED.includes(code),
);

/** `claude` holds for `claude@2.1.300` too. */
export const isForAgent = (entry: string | undefined, agent: string): boolean =>
  entry === undefined || [agent, nameIn(agent)].includes(entry);

/** What an author may call the thing that a finding is about. */
function namesOf({ part: id, file }: Finding, { parts, promises, plugin }: Observation): string[] {
  const part = parts.find((one) => one.id === id);
  const promise = promises.find((one) => one.id === id);
  const name = part?.name ?? promise?.name ?? plugin.name;
  const files = [file, ...(part?.files ?? []).map((named) => named.file)].flatMap((one) => one ?? []);
  return [
    ...[id ?? name, name, `${plugin.name}:${name}`, plugin.name],
    ...files.flatMap((one) => [one, path.posix.basename(one)]),
    ...(part?.hook ? [name.replace(/^\S+ /, ''), name.split(' ')[1] ?? name] : []),
    ...(promise ? [name.replace(/^((blocks|allows) )?\S+ /, '')] : []),
  ];
}

export const entriesAccepting = (finding: Finding, seen: Observation, all: Ignore[]): Ignore[] =>
  all.filter(
    ({ code, agent, part }) =>
      code === finding.code &&
      IGNORABLE.includes(finding.code) &&
      isForAgent(agent, seen.agent) &&
      (part === undefined || namesOf(finding, seen).includes(part)),
  );
