// Tells a model's miss from a failure of all that is around the model.
import { unanswered } from '../model/refusals.js';
import { RunError } from '../process/run-error.js';
import { describeValue } from '../text/check.js';
import { messageOf } from '../text/json.js';
import { describeCrash } from '../timeline/crash.js';
import type { Scenario } from './scenario.js';

/** A hit, a miss, or an error that says nothing about the model. */
export interface TrialVerdict {
  status: 'passed' | 'failed' | 'error';
  /** Empty for a hit. */
  reason: string;
}

/** How the body of a trial ended. */
export type BodyOutcome = PromiseSettledResult<unknown>;

/** What a body throws when it was itself wrong, or could not do its work. */
export class TrialError extends Error {}

const MISTAKES = [TrialError, RunError, TypeError, ReferenceError, SyntaxError, RangeError];

function neverAsked({ timeline, model, plan }: Scenario): string | undefined {
  const asked = timeline.actions.some(({ method }) => method === 'agent.ask');
  const isSilent = asked && model.requests.length === 0 && plan.access.kind !== 'direct';
  return isSilent ? 'The agent ended without calling the model.' : undefined;
}

/** An error of Node's own, such as a file that is missing, is a miss: the agent may have failed to write it. */
function mistakeIn({ timeline }: Scenario, outcome: BodyOutcome): string | undefined {
  if (outcome.status === 'fulfilled') return undefined;
  const thrown: unknown = outcome.reason;
  const setUp = timeline.actions.find(
    ({ method, error }) => error && /^agent\.(install|launch)$/.test(method),
  );
  return (setUp ?? MISTAKES.some((type) => thrown instanceof type)) ? messageOf(thrown) : undefined;
}

/** Call it when the trial's scenario has stopped. */
export function verdictOf(scenario: Scenario, outcome: BodyOutcome): TrialVerdict {
  const { timeline } = scenario;
  const error =
    timeline.problems[0]?.message ??
    mistakeIn(scenario, outcome) ??
    unanswered(timeline.calls) ??
    timeline.programs.map(describeCrash).find(Boolean) ??
    neverAsked(scenario);
  const miss =
    outcome.status === 'rejected'
      ? messageOf(outcome.reason)
      : outcome.value !== undefined && !outcome.value && `The body returned ${describeValue(outcome.value)}.`;
  if (error !== undefined) return { status: 'error', reason: timeline.secrets.mask(error) };
  return miss === false
    ? { status: 'passed', reason: '' }
    : { status: 'failed', reason: timeline.secrets.mask(miss) };
}
