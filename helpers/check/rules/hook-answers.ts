// A hook's answer is one that the CLI takes, has the effect that it asks for, and lets harmless work through.
import { about, type Finding, type Rule } from '../finding.js';
import type { Observation, SeenPart } from '../observation.js';
import { isAsync, partsOf, quote, runsOf, saysNo, theHook } from './evidence.js';
import { excuse } from './excuse.js';

const IN_ITS_FORM = 'Answer in the form that this CLI documents for the event.';

function judge(seen: Observation, part: SeenPart): Finding | undefined {
  const who = theHook(part);
  const runs = runsOf(seen, part).filter((run) => !isAsync(part, run));
  const complaint = seen.complaints.find((one) => one.part === part.id);
  const answered = runs.filter(({ exitCode }) => exitCode === 0 || exitCode === 2);
  if (complaint && answered.length > 0 && !runs.some(({ timedOut }) => timedOut))
    return about(part, 'hook-answer-rejected', `${who} answers in a way that the CLI rejects.`, {
      cliSaid: quote(complaint.said),
      fix: IN_ITS_FORM,
    });

  const noes = runs.filter(
    (run) =>
      saysNo(run) && (run.event === 'beforeTool' || (run.event === 'prompt' && run.probe.role === 'prompt')),
  );
  const block = noes.find(({ probe }) => !probe.hadEffect && ['prompt', 'harmless'].includes(probe.role));
  if (block) {
    const said = block.stderr.trim() || block.stdout;
    const what = block.probe.role === 'prompt' ? 'a plain prompt' : block.probe.label;
    return (
      excuse(seen, part, who, said) ??
      about(part, 'hook-blocks-harmless', `${who} blocks ${what}.`, {
        cliSaid: quote(said),
        fix: 'Exit with 0, and deny nothing, for what it has no objection to.',
      })
    );
  }
  const unheard = noes.find(({ probe }) => probe.hadEffect && probe.tool?.kind !== 'other');
  if (unheard) {
    const what = unheard.probe.role === 'prompt' ? 'a prompt' : unheard.probe.label;
    return about(part, 'hook-answer-ignored', `${who} says no to ${what}, and the CLI goes on with it.`, {
      cliSaid: quote(unheard.stdout || unheard.stderr),
      fix: IN_ITS_FORM,
    });
  }
  const followed = runs.filter(({ hasContextArrived }) => hasContextArrived !== undefined);
  if (followed.length === 0 || followed.some(({ hasContextArrived }) => hasContextArrived)) return undefined;
  return about(part, 'hook-answer-ignored', `${who} adds context, which does not reach the model.`, {
    cliSaid: quote(followed[0]?.stdout ?? ''),
    fix: IN_ITS_FORM,
  });
}

export const hookAnswers: Rule = (seen) => partsOf(seen, 'hook').flatMap((part) => judge(seen, part) ?? []);
