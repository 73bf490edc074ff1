// From an observation to rows. It starts nothing and reads no file.
import { distinct } from '../text/json.js';
import { CODES, type Finding, type Rule, type Severity } from './finding.js';
import type { Observation } from './observation.js';
import { entriesAccepting } from './promises/ignore.js';
import { isNamed, keyOfEntry, NO_TERMS } from './promises/terms.js';
import type { Row, Verdict } from './result.js';
import { cliVerdict } from './rules/cli-verdict.js';
import { code } from './rules/code.js';
import { dropped } from './rules/dropped.js';
import { isTaken } from './rules/evidence.js';
import { untriedGuard } from './rules/guards.js';
import { hookAnswers } from './rules/hook-answers.js';
import { hookEndings } from './rules/hook-endings.js';
import { hookPace } from './rules/hook-pace.js';
import { hookSilence } from './rules/hook-silence.js';
import { install } from './rules/install.js';
import { promises } from './rules/promises.js';
import { quoting } from './rules/quoting.js';
import { references } from './rules/references.js';
import { servers } from './rules/servers.js';
import { spelling } from './rules/spelling.js';
import { stalls } from './rules/stalls.js';
import { texts } from './rules/texts.js';
import { unprobed } from './rules/unprobed.js';

/** Where several fail one part, the first is nearest to the cause. */
const RULES: Rule[] = [
  install,
  stalls,
  code,
  cliVerdict,
  hookEndings,
  hookAnswers,
  hookSilence,
  servers,
  texts,
  dropped,
  unprobed,
  promises,
  untriedGuard,
  hookPace,
  quoting,
  references,
  spelling,
];

const unique = <One extends Finding>(all: One[]): One[] => distinct(all, (one) => ({ ...one, part: '' }));

export function judge(seen: Observation, terms = NO_TERMS): Verdict {
  const isInstalled = seen.refusal === undefined && seen.brokenCli === undefined;
  const found = (isInstalled ? RULES : [install])
    .flatMap((rule) => rule(seen))
    .map((finding) => ({ finding, entries: entriesAccepting(finding, seen, terms.ignore) }));
  const findings = found.flatMap(({ finding, entries }) => (entries.length > 0 ? [] : finding));
  const ignored = found.flatMap(({ finding, entries: [entry] }) =>
    entry ? { ...finding, reason: entry.reason } : [],
  );
  // A row with an accepted error has not passed.
  const accepted = ignored
    .filter((one) => CODES[one.code] === 'error')
    .map(({ part, file, line, message, reason }): Finding => ({
      code: 'ignored',
      part,
      file,
      line,
      message: `${message}\nIgnored: ${reason}`,
    }));
  const byPart = new Map<string | undefined, Finding[]>();
  for (const finding of [...accepted, ...findings])
    byPart.set(finding.part, [...(byPart.get(finding.part) ?? []), finding]);

  const rowOf = (kind: Row['kind'], name: string, id?: string): Row => {
    const own = (severity: Severity): Finding[] =>
      byPart.get(id)?.filter((one) => CODES[one.code] === severity) ?? [];
    // The plugin as a whole may have several faults, each in a file of its own.
    const errors = own('error').filter(
      (one, index, all) => index === (id ? 0 : all.findIndex(({ file }) => file === one.file)),
    );
    return { kind, name, findings: errors.length > 0 ? errors : own('skip').slice(0, 1) };
  };
  const rows = [
    ...seen.parts
      .filter((part) => part.origin !== 'stray' || isTaken(seen, part))
      .map(({ kind, name, id }) => rowOf(kind, name, id)),
    ...seen.promises.map(({ name, id }) => rowOf('promise', name, id)),
  ];
  const used = [
    ...found.flatMap(({ entries }) => entries),
    ...terms.commands.filter(({ name }) => seen.parts.some((part) => isNamed(part, name, seen.plugin.name))),
    ...terms.config.filter(({ name }) => seen.configured.includes(name)),
  ];
  const isCutShort = seen.brokenCli !== undefined || seen.probes.some(({ ending }) => ending === 'hung');
  return {
    rows: [rowOf('install', seen.plugin.name), ...(isInstalled ? rows : [])],
    warnings: unique(findings.filter((one) => CODES[one.code] === 'warning')),
    hints: findings.filter((one) => CODES[one.code] === 'hint'),
    ignored: unique(ignored),
    used: isCutShort ? undefined : used.map(keyOfEntry),
    addedTokens: seen.addedTokens,
  };
}
