// What several rules read from an observation.
import { asObject, parseJson, stringsIn } from '../../text/json.js';
import { shorten } from '../../text/pattern.js';
import { hasBlocked } from '../../timeline/hook-run.js';
import type { Observation, ProbeResult, SeenPart, SeenRun } from '../observation.js';

/** The parts of some kinds that the CLI has had a reason to take. */
export const partsOf = ({ parts }: Observation, ...kinds: string[]): SeenPart[] =>
  parts.filter(({ kind, origin, isListed }) => kinds.includes(kind) && (origin !== 'stray' || isListed));

export const runsOf = ({ probes }: Observation, { id }: SeenPart): (SeenRun & { probe: ProbeResult })[] =>
  probes.flatMap((probe) =>
    probe.hookRuns.filter(({ parts }) => parts.includes(id)).map((run) => ({ ...run, probe })),
  );

/** The probes that were to bring a skill's or a command's text to the model. */
export const triesOf = ({ probes }: Observation, { id }: SeenPart): ProbeResult[] =>
  probes.filter((probe) => probe.about === id && (probe.role === 'skill' || probe.role === 'command'));

/** The CLI has listed it, or it has had an effect. */
export const isTaken = (seen: Observation, part: SeenPart): boolean =>
  part.isListed ||
  (part.kind === 'hook'
    ? runsOf(seen, part).length > 0
    : triesOf(seen, part).some(({ hadEffect }) => hadEffect)) ||
  // No CLI lists a module that it has loaded.
  (part.kind === 'code' && part.origin !== 'stray');

/** The CLI has come as far as the model with the plugin. Without that, silence says nothing about a part. */
export const hasRun = ({ probes }: Observation): boolean =>
  probes.some(({ role, hadEffect }) => role === 'prompt' && hadEffect);

export const errorsAbout = ({ diagnostics }: Observation, { id }: SeenPart): string =>
  diagnostics
    .flatMap(({ severity, parts, message }) => (severity === 'error' && parts.includes(id) ? message : []))
    .join('\n');

export const isAsync = ({ hook }: SeenPart, { stdout }: SeenRun): boolean =>
  !!hook?.isAsync || asObject(parseJson(stdout.split('\n', 1).join()))['async'] === true;

/** Whether a hook has said no, in any CLI's spelling. */
export const saysNo = (run: SeenRun): boolean =>
  hasBlocked({ ...run, input: {} }) ||
  (run.exitCode === 0 && stringsIn(parseJson(run.stdout), 'permissionDecision').includes('deny'));

/** Starts a sentence about a hook. */
export const theHook = ({ name, hook }: SeenPart): string =>
  `The ${hook?.ownEvent} hook ${name.replace(/^\S+ | #\d+$| \(.*\)$/g, '')}`;

const NOISE =
  /^\s*(at |node:internal|throw |\^+\s*$|Node\.js v\d|[{}\]]\s*$|code: '|requireStack|errno:|syscall:)|^\W*$/;

/** The lines that tell the cause, without a stack. Python has its cause at the end. */
export function quote(said: string): string | undefined {
  const lines = [
    ...new Set(
      said
        .split('\n')
        .filter((line) => !NOISE.test(line))
        .map((line) => shorten(line.trim(), 300)),
    ),
  ];
  const cause = lines.findIndex((line) => /^\w*(Error|Exception)\b/.test(line));
  const from = Math.max(0, Math.min(cause - 3, lines.length - 6));
  return lines.slice(from, from + 6).join('\n') || undefined;
}
