// Which hook a run was of, and what has become of its answer.
import { sampleOf } from '../plugin/document.js';
import type { HookEnding } from '../providers/plugins.js';
import { asString, parseJson, stringsIn } from '../text/json.js';
import type { HookRun } from '../timeline/hook-run.js';
import type { Step } from './driver.js';
import { admits, admitsKind } from './matcher.js';
import type { Observation, ProbeResult, SeenPart, SeenRun } from './observation.js';
import { hooksRunning, isSameEvent } from './roster.js';

const LONGEST_OUTPUT = 4000;

/** Between words, since half a path could not be put in the author's terms. */
const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).replace(/\s\S*$|^\S*$/, '')} …` : text;

const ofEvent = (parts: SeenPart[], event: string): SeenPart[] =>
  parts.filter(
    ({ hook }) => hook && [hook.event, hook.ownEvent].some((one) => one && isSameEvent(one, event)),
  );

/** A run does not say which of several entries with one command it is due to. Its payload and its probe do. */
export function hooksOf(run: HookRun, step: Step | undefined, parts: SeenPart[]): SeenPart[] {
  const all = hooksRunning(run.command, ofEvent(parts, run.event));
  const likely = [
    all.filter((one) => one.isListed || one.owner),
    all.filter(({ origin }) => origin !== 'stray'),
    all,
  ];
  const same = likely.find((some) => some.some(({ owner }) => !owner)) ?? all;
  if (same.length < 2) return same;
  const subject = ['tool_name', 'toolName', 'source', 'trigger', 'agent_type']
    .map((field) => asString(run.input[field]))
    .find(Boolean);
  const kind = step?.tool?.kind;
  const fitting = same.filter(({ id, hook }) =>
    hook?.condition
      ? step?.about === id
      : !subject || admits(hook?.matcher, subject) || (!!kind && admitsKind(hook?.matcher, kind)),
  );
  return fitting.length > 0 ? fitting : same.filter(({ hook }) => !hook?.condition);
}

/** The context in an answer, in any CLI's spelling. */
function contextIn({ stdout, exitCode }: HookRun): string {
  const answer = exitCode === 0 ? parseJson(stdout) : undefined;
  return sampleOf(
    ['additionalContext', 'additional_context'].flatMap((key) => stringsIn(answer, key))[0] ?? '',
  );
}

/** `later` is all that reached the model from this step on. */
function seenRun(run: HookRun, step: Step, parts: SeenPart[], later: (sample: string) => boolean): SeenRun {
  const { input, agent, startedAt, ...rest } = run;
  const isFollowed =
    step.hadEffect &&
    ['prompt', 'harmless'].includes(step.role) &&
    /^(sessionStart|prompt|(before|after)Tool)$/.test(run.event);
  const sample = isFollowed && contextIn(run);
  const answer = parseJson(run.stdout);
  return {
    ...rest,
    parts: hooksOf(run, step, parts).map(({ id }) => id),
    toolName: asString(input['tool_name'] ?? input['toolName']) || undefined,
    // A long answer stays JSON.
    stdout: answer
      ? JSON.stringify(answer, (_, value: unknown) => (typeof value === 'string' ? cut(value, 200) : value))
      : cut(run.stdout, LONGEST_OUTPUT),
    stderr: cut(run.stderr, LONGEST_OUTPUT),
    ...(sample && { hasContextArrived: later(sample) }),
  };
}

/** Joins the runs that were watched with those that the CLI has told of. `hasSent` searches all requests. */
export function joinRuns(
  steps: Step[],
  endings: HookEnding[],
  parts: SeenPart[],
  hasSent: (sample: string) => boolean,
): Pick<Observation, 'probes' | 'complaints'> {
  const probes = steps.map(({ runs, news, ...step }, index): ProbeResult => ({
    ...step,
    said: cut(step.said, LONGEST_OUTPUT),
    hookRuns: runs
      .map((run) => seenRun(run, steps[index] as Step, parts, hasSent))
      .filter((run) => run.parts.length > 0),
  }));
  const watched = steps.flatMap((step) => step.runs.map((run) => ({ run, step })));
  const canonical = (text: string): string => JSON.stringify(parseJson(text) ?? text.trim());
  const isWatched = new Set(probes.flatMap(({ hookRuns }) => hookRuns.flatMap((run) => run.parts)));
  const told: SeenRun[] = [];
  const complaints = endings.flatMap(({ event, command, stdout, exitCode, complaint = '' }) => {
    const byOutput = watched.filter(({ run }) => stdout && canonical(run.stdout) === canonical(stdout));
    const candidates = event ? ofEvent(parts, event) : parts;
    const hooks = command
      ? hooksRunning(command, candidates)
      : byOutput.flatMap(({ run, step }) => hooksOf(run, step, candidates));
    const unwatched = hooks.filter(({ id, hook }) => !isWatched.has(id) && hook?.args).map(({ id }) => id);
    if (command && exitCode !== undefined && unwatched.length > 0) {
      const run = {
        event: event ?? '',
        command,
        exitCode,
        stdout: '',
        stderr: complaint,
        timedOut: false,
        durationMs: 0,
      };
      told.push({ ...run, parts: unwatched, isRunning: false });
    }
    return complaint && !exitCode
      ? hooks
          .filter(({ id }) => isWatched.has(id) || unwatched.includes(id))
          .map(({ id }) => ({ part: id, said: complaint }))
      : [];
  });
  const asked = parts.filter(({ hook, sample }) => hook?.prompt && sample && hasSent(sample));
  const answered = asked.map(({ id, hook }): SeenRun => ({
    event: hook?.ownEvent ?? '',
    command: '',
    exitCode: 0,
    stdout: '',
    stderr: '',
    timedOut: false,
    durationMs: 0,
    parts: [id],
    isRunning: false,
  }));
  const rest: ProbeResult = {
    role: 'event',
    label: 'the session',
    hadEffect: true,
    said: '',
    hookRuns: [...told, ...answered],
  };
  return { probes: [...probes, rest], complaints };
}
