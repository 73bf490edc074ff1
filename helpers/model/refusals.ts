// What was refused by someone other than the code under test. That nothing happened then says nothing about that code.
import type { ModelCall } from '../protocols/conversation.js';
import { shorten } from '../text/pattern.js';
import type { Model } from './model.js';

/** A guard must not get the credit for a scripted call that its CLI refuses anyway. */
export function doubtRefusals({ timeline, toolLog }: Model): void {
  if (!timeline.programs.some(({ allowsTools }) => allowsTools)) return;
  for (const { program: ranBy, name, result } of toolLog.refused()) {
    const program = timeline.programs.find((one) => one.name === ranBy);
    if (!program?.allowsTools) continue;
    timeline.addDoubt(
      `${program.name} refused the call of ${name} by a rule of its own, so no guard has stopped it: ${JSON.stringify(shorten(result, 300))}. Script a call that it allows, or assert on this result.`,
      program,
    );
  }
}

/** Quotes the error of a request that failed, and got no answer when it was asked again. */
export function unanswered(calls: ModelCall[]): string | undefined {
  const failures = new Map<string, ModelCall>();
  for (const call of calls) {
    const { request, side, program, error, reply, url, isLive } = call;
    if (request ? side : !isLive) continue;
    const key = JSON.stringify([program, ...(request ? [request.user, request.turn] : [url])]);
    if (error !== undefined) failures.set(key, call);
    else if (reply) failures.delete(key);
    // After a conversation was too long, a CLI goes on with a summary of it.
    if (error === undefined && reply && request?.compaction)
      for (const [earlier, failed] of failures) if (failed.program === program) failures.delete(earlier);
  }
  const [call] = failures.values();
  if (!call) return undefined;
  const { status, error = '', responseBody, isLive } = call;
  const said = status < 300 && isLive ? `${error}. It ended in: ${responseBody.trim().slice(-500)}` : error;
  return `The model did not answer${isLive && status >= 300 ? `, with status ${status}` : ''}: ${shorten(said, 2000)}`;
}
