import { CODES, type Finding, type Severity } from '../finding.js';
import type { Results } from '../result.js';

/** A finding, once for all the agents that share it. */
export interface Group {
  finding: Finding;
  agents: string[];
  /** At how many further places it stands. */
  more: number;
}

function grouped(
  all: { agent: string; finding: Finding }[],
  keyOf: (finding: Finding) => unknown[],
): Group[] {
  const groups = new Map<string, { finding: Finding; agents: Set<string>; places: Set<string> }>();
  for (const { agent, finding } of all) {
    const key = JSON.stringify([finding.code, finding.message, ...keyOf(finding)]);
    const group = groups.get(key) ?? { finding, agents: new Set(), places: new Set() };
    groups.set(key, group);
    group.agents.add(agent);
    group.places.add(`${finding.file}:${finding.line}`);
  }
  return [...groups.values()].map(({ finding, agents, places }) => ({
    finding,
    agents: [...agents],
    more: places.size - 1,
  }));
}

/** With `byLine`, each place has a group of its own. */
export function groupsOf({ agents }: Results, severity: Severity, byLine = false): Group[] {
  const all = Object.entries(agents).flatMap(([agent, { rows, warnings, hints }]) =>
    [...rows.flatMap(({ findings }) => findings), ...warnings, ...hints]
      .filter(({ code }) => CODES[code] === severity && code !== 'ignored')
      .map((finding) => ({ agent, finding })),
  );
  // One reason to skip may hold for many files. The words that a message does not tell apart are the CLI's own.
  return grouped(all, ({ code, file, line, cliSaid, fix }) => [
    severity !== 'skip' && file,
    byLine && line,
    /^(cli-|ignored-|install-)/.test(code) && cliSaid,
    code === 'not-blocked' && fix,
  ]);
}

/** Each has its reason in the place of the CLI's words and the fix. */
export function ignoredGroups({ agents }: Results): Group[] {
  const all = Object.entries(agents).flatMap(([agent, { ignored }]) =>
    ignored.map(({ reason, cliSaid, ...finding }) => ({
      agent,
      finding: { ...finding, fix: `Reason: ${reason}` },
    })),
  );
  return grouped(all, ({ file, fix }) => [file, fix]);
}

/** Each error, warning and hint at its own line. */
export const remarksIn = (results: Results): (Group & { severity: 'error' | 'warning' | 'hint' })[] =>
  (['error', 'warning', 'hint'] as const).flatMap((severity) =>
    groupsOf(results, severity, true).map((group) => ({ ...group, severity })),
  );
