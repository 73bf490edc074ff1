// A failure is not the plugin's where the machine lacks something, or where its user has something to set.
import { escapeRegExp } from '../../text/pattern.js';
import { programsNotFoundIn } from '../absent.js';
import { about, type Finding } from '../finding.js';
import type { Observation, SeenPart, SeenPromise } from '../observation.js';
import { errorsAbout, quote, runsOf, saysNo } from './evidence.js';

const NO_NETWORK =
  /\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)\b|[Cc]ould not resolve host|failure in name resolution|Name or service not known|dns error|Network is unreachable|nodename nor servname|Cannot connect to the Docker daemon/;
const NOT_SET =
  /\b([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)\b.{0,40}\b(?:is required|not set|must be set|is missing|not defined|not configured)|(?:[Mm]issing|[Ss]et|requires?|export)\b.{0,40}?\b([A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD|URL))\b/;
/** The CLI gives these, so a plugin that misses one has asked in the wrong place. */
const OF_THE_CLI = /^(CLAUDE|CODEX|COPILOT|GEMINI|QWEN|PLUGIN|TOOL)_(?!API_KEY)/;

/** `who` starts the sentence, and `said` is what the failure has printed. */
export function excuse(seen: Observation, part: SeenPart, who: string, said: string): Finding | undefined {
  const cliSaid = quote(said);
  const lacks = (what: string, fix: string): Finding =>
    about(part, 'machine-lacks', `${who} needs ${what}.`, { fix });

  const program = [part.start?.[0], ...programsNotFoundIn(said)].find(
    (name) => name && seen.absentPrograms.includes(name),
  );
  if (program) return lacks(`${program}, which is not on PATH`, `Install ${program}, and check again.`);
  const absent = seen.plugin.absentPackages.find((name) =>
    new RegExp(`['"]${escapeRegExp(name)}['"/]`).test(said),
  );
  if (absent)
    return lacks(
      `the package ${absent}, which is not installed here`,
      "Run `npm install` in the plugin's folder, and check again.",
    );
  if (NO_NETWORK.test(said))
    return { ...lacks('a host that cannot be reached from here', 'Check again with a network.'), cliSaid };

  const [, named, asked = named] = NOT_SET.exec(said) ?? [];
  const settings = [...(part.settings ?? []), ...(asked && !OF_THE_CLI.test(asked) ? [asked] : [])];
  if (settings.length === 0) return undefined;
  return about(part, 'needs-setting', `${who} needs its user to set ${[...new Set(settings)].join(', ')}.`);
}

/** A promise is not broken where what should keep it lacks something on this machine. */
export function excusePromise(
  seen: Observation,
  promise: SeenPromise,
  keepers: SeenPart[],
): Finding | undefined {
  const lacking = seen.promises.find((one) => one.kind === 'needs' && one.with?.outcome === 'stopped');
  if (lacking?.kind === 'needs')
    return about(
      promise,
      'machine-lacks',
      `The promise is not judged, since ${lacking.program} is not on PATH.`,
    );
  const reason = keepers
    .map((part) => {
      const printed = runsOf(seen, part).flatMap((run) =>
        run.exitCode === 0 || !saysNo(run) ? run.stderr : [],
      );
      return excuse(seen, part, 'The promise', [errorsAbout(seen, part), ...printed].join('\n'));
    })
    .find(Boolean);
  return reason && { ...reason, ...about(promise, reason.code, reason.message) };
}
