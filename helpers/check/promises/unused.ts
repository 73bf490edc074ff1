// The entries of a fleetwright.yaml that have come to nothing on any agent.
import { nearestNames } from '../../text/pattern.js';
import { CODES, type Code, type Finding } from '../finding.js';
import type { Verdict } from '../result.js';
import { IGNORABLE, isForAgent } from './ignore.js';
import { type Entry, type Given, type Ignore, keyOfEntry, type Terms } from './terms.js';

/** One plugin that was checked on one agent. */
export interface Checked {
  agent: string;
  terms: Terms;
  verdict: Verdict;
}

const unused = ({ file, line }: Entry, key: string, why: string, fix: string): Finding => ({
  ...{ code: 'unused-entry', file, line, fix },
  message: `This entry of "${key}" matches nothing: ${why}.`,
});

function fixFor(code: string): string {
  if (IGNORABLE.includes(code as Code)) return 'Take it out, or correct its `part` or its `agent`.';
  return code in CODES
    ? 'A finding with that code cannot be ignored.'
    : `There is no such code. Did you mean ${nearestNames(code, IGNORABLE, 1).join()}?`;
}

/** Gives the warnings for each of `all`. `mayServeOthers` picks the entries that a part which was not checked may use. */
export function unusedEntries(
  all: Checked[],
  mayServeOthers: (entry: Entry & Pick<Ignore, 'agent'>, terms: Terms) => boolean,
): (one: Checked) => Finding[] {
  const used = new Set(all.flatMap(({ verdict }) => verdict.used ?? []));
  return ({ agent, terms, verdict }) => {
    const isUnused = (entry: Given | Ignore): boolean =>
      !!verdict.used && !used.has(keyOfEntry(entry)) && !mayServeOthers(entry, terms);
    return [
      ...terms.ignore
        .filter((entry) => isUnused(entry) && isForAgent(entry.agent, agent))
        .map((entry) => unused(entry, 'ignore', `no finding fits ${entry.code}`, fixFor(entry.code))),
      ...terms.commands
        .filter(isUnused)
        .map((entry) =>
          unused(entry, 'commands', `there is no command ${entry.name}`, 'Give the name that its row has.'),
        ),
      ...terms.config
        .filter(isUnused)
        .map((entry) =>
          unused(
            entry,
            'config',
            `the plugin does not ask for ${entry.name}`,
            "Give a key of the manifest's `userConfig` or `settings`, or a variable in capitals.",
          ),
        ),
    ];
  };
}
