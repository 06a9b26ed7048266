import { type Ask, type AskAnswer, Failure, type InboxAsk, TaskKind } from '@farhand/protocol';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { auditAlone } from '../../identity/audit.ts';
import { personOf } from '../../platform/member.ts';
import { alreadyAnswered } from '../../session/asks/find.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { answerTask } from '../tasks/answer.ts';
import { checkAnswer } from './check-answer.ts';
import { getAsk } from './list.ts';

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
    : alreadyAnswered(ask);
}

export async function answerAsk(ctx: MemberContext, id: string, given: AskAnswer): Promise<InboxAsk> {
  const ask = await getAsk(ctx, id);
  const { runnerId } = await getSessionToDrive(ctx, ask.sessionId);
  if (ask.state !== 'open') throw alreadyAnswered(ask);
  const answer = checkAnswer(ask, given);
  await (TaskKind.safeParse(ask.kind).success ? answerTask(ctx, ask, answer) : answerHook(ctx, runnerId, ask, answer));
  const decision = 'decision' in answer ? answer.decision : null;
  await auditAlone(ctx, 'ask.answered', ask.sessionId, { askId: id, kind: ask.kind, decision });
  return getAsk(ctx, id);
}
