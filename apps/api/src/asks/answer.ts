import { type Ask, type AskAnswer, Failure, type InboxAsk, TaskKind } from '@farhand/protocol';
import { auditAlone } from '../audit/record.ts';
import { type MemberContext, personOf } from '../platform/context.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { getSessionToDrive } from '../sessions/find.ts';
import { answerTask } from '../tasks/answer.ts';
import { fitAnswer } from './fit-answer.ts';
import { getAsk } from './list.ts';

/** For an answer that came second: who or what won. */
export function tooLate({
  state,
  answer,
  answeredBy,
  note,
}: Pick<Ask, 'state' | 'answer' | 'answeredBy' | 'note'>): Failure {
  const deed = answer && 'decision' in answer ? { allow: 'allowed', deny: 'denied' }[answer.decision] : 'answered';
  const winner = answeredBy ? `${answeredBy.name} has already ${deed} this.` : `This ask is already ${state}.`;
  return new Failure('conflict', [winner, note, 'Your answer was not used.'].filter(Boolean).join(' '));
}

/** The session's host decides which answer was first. Only its report changes the ask. */
async function answerHook(
  ctx: MemberContext,
  runnerId: string,
  { id, sessionId }: Ask,
  answer: AskAnswer,
): Promise<void> {
  await requireOnline(ctx, runnerId);
  const params = { sessionId, askId: id, answer, answeredBy: personOf(ctx) };
  const { taken } = await ctx.links.ask(runnerId, 'ask.answer', params);
  if (taken) return;
  const ask = await getAsk(ctx, id);
  throw ask.state === 'open'
    ? new Failure('conflict', 'The agent is no longer waiting for this answer.')
    : tooLate(ask);
}

export async function answerAsk(ctx: MemberContext, id: string, given: AskAnswer): Promise<InboxAsk> {
  const ask = await getAsk(ctx, id);
  const { runnerId } = await getSessionToDrive(ctx, ask.sessionId);
  if (ask.state !== 'open') throw tooLate(ask);
  const answer = fitAnswer(ask, given);
  await (TaskKind.safeParse(ask.kind).success ? answerTask(ctx, ask, answer) : answerHook(ctx, runnerId, ask, answer));
  const decision = 'decision' in answer ? answer.decision : null;
  await auditAlone(ctx, 'ask.answered', ask.sessionId, { askId: id, kind: ask.kind, decision });
  return getAsk(ctx, id);
}
