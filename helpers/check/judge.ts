// From an observation to rows. It starts nothing and reads no file.
import { CODES, type Finding, type Rule } from './finding.js';
import type { Observation } from './observation.js';
import type { Row, Verdict } from './result.js';
import { cliVerdict } from './rules/cli-verdict.js';
import { code } from './rules/code.js';
import { dropped } from './rules/dropped.js';
import { isTaken } from './rules/evidence.js';
import { hookAnswers } from './rules/hook-answers.js';
import { hookEndings } from './rules/hook-endings.js';
import { hookPace } from './rules/hook-pace.js';
import { hookSilence } from './rules/hook-silence.js';
import { install } from './rules/install.js';
import { quoting } from './rules/quoting.js';
import { references } from './rules/references.js';
import { servers } from './rules/servers.js';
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
  hookPace,
  quoting,
  references,
];

export function judge(seen: Observation): Verdict {
  const isInstalled = seen.refusal === undefined && seen.brokenCli === undefined;
  const findings = (isInstalled ? RULES : [install]).flatMap((rule) => rule(seen));
  const byPart = new Map<string | undefined, Finding[]>();
  for (const finding of findings) byPart.set(finding.part, [...(byPart.get(finding.part) ?? []), finding]);

  const rowOf = (kind: Row['kind'], name: string, id?: string): Row => {
    const own = (severity: string): Finding[] =>
      byPart.get(id)?.filter((one) => CODES[one.code] === severity) ?? [];
    // The plugin as a whole may have several faults, each in a file of its own.
    const errors = own('error').filter(
      (one, index, all) => index === (id ? 0 : all.findIndex(({ file }) => file === one.file)),
    );
    return { kind, name, findings: errors.length > 0 ? errors : own('skip').slice(0, 1) };
  };
  const parts = isInstalled
    ? seen.parts.filter((part) => part.origin !== 'stray' || isTaken(seen, part))
    : [];
  const warnings = findings.filter((one) => CODES[one.code] === 'warning');
  return {
    rows: [rowOf('install', seen.plugin.name), ...parts.map(({ kind, name, id }) => rowOf(kind, name, id))],
    warnings: [...new Map(warnings.map((one) => [JSON.stringify({ ...one, part: '' }), one])).values()],
    addedTokens: seen.addedTokens,
  };
}
