import fs from 'node:fs';
import { UNCOMPARED_IN_FIRST_FORM } from '../model/recordings/noise.js';
import { Player } from '../model/recordings/player.js';
import { CurrentRules } from '../model/recordings/rules.js';
import { type StopReason, textOf } from '../protocols/conversation.js';
import type { Home } from '../scenario/home.js';
import { quote, shorten } from '../text/pattern.js';
import { askJudge } from './ask.js';
import type { Exhibit } from './evidence.js';
import { inFirstForm, questionOf } from './question.js';
import { type Judgement, undecided, weigh } from './verdict.js';

/** Ends a message that says what needs a judge. */
export const HOW_TO_GET_A_JUDGE = 'Use E2E_LLM=cloud with an API key, ollama, or a recording';

const SILENCES: Partial<Record<StopReason, string>> = {
  length: 'ran out of tokens before its verdict',
  refusal: 'refused to answer',
};

/** Whether a live model or a recording can judge. Version 1 of recordings has no judge's call that could be played. */
export function hasJudge(home: Home): boolean {
  const { access, backend } = home.lane;
  if (access.kind !== 'replay') return access.kind === 'live';
  return fs.existsSync(access.recording.file) && Player.recordingOf(backend)?.version !== 1;
}

/** Has the model grade a condition, in a call of its own. `isCut` says that it saw only a part of the evidence. */
export async function judge(
  home: Home,
  condition: string,
  evidence: Exhibit[],
): Promise<Judgement & { isCut?: boolean }> {
  const [first] = home.model.requests;
  if (!first) return undecided('the agent never called the model');

  const { system, user, isCut } = questionOf(condition, evidence);
  const hasFirstForm = Player.recordingOf(home.lane.backend)?.conversations.some(
    ([step]) => step && 'user' in step && step.user.includes(`\n\n${UNCOMPARED_IN_FIRST_FORM}`),
  );
  const reply = await askJudge(home, first.protocol, {
    model: first.model,
    system,
    user: hasFirstForm ? inFirstForm(condition, evidence) : user,
  });
  if ('failure' in reply) return undecided(reply.failure);

  const { access } = home.lane;
  // A recorded quote may have a time in it.
  const rules = access.kind === 'replay' ? new CurrentRules(access.recording.ignore) : undefined;
  const said = textOf(reply);
  const judgement = weigh(said, { condition, evidence, isCut, steady: (one) => rules?.stable(one) ?? one });
  const cause = reply.stopDetail
    ? `stopped with ${reply.stopDetail}`
    : (SILENCES[reply.stop] ?? 'gave no verdict');
  return { ...(judgement ?? undecided(`the judge ${cause}: ${quote(shorten(said, 300))}`)), isCut };
}
