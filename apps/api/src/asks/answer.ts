import { users } from '@farhand/db';
import { type Ask, type AskAnswer, Failure, type InboxAsk, TaskKind } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import type { MemberContext } from '../platform/context.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { getSession } from '../sessions/find.ts';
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

/** The member, as an answer names them. */
export async function answererOf({ db, userId }: MemberContext): Promise<NonNullable<Ask['answeredBy']>> {
  const [user] = await db.identity.select().from(users).where(eq(users.id, userId));
  return { id: userId, name: user?.name || user?.email || 'A former member' };
}

/** The session's host decides which answer was first. Only its report changes the ask. */
async function answerHook(ctx: MemberContext, { id, sessionId }: Ask, answer: AskAnswer): Promise<InboxAsk> {
  const { runnerId } = await getSession(ctx, sessionId);
  await requireOnline(ctx, runnerId);
  const params = { sessionId, askId: id, answer, answeredBy: await answererOf(ctx) };
  const { taken } = await ctx.links.ask(runnerId, 'ask.answer', params);
  const ask = await getAsk(ctx, id);
  if (taken) return ask;
  throw ask.state === 'open'
    ? new Failure('conflict', 'The agent is no longer waiting for this answer.')
    : tooLate(ask);
}

export async function answerAsk(ctx: MemberContext, id: string, given: AskAnswer): Promise<InboxAsk> {
  const ask = await getAsk(ctx, id);
  if (ask.state !== 'open') throw tooLate(ask);
  const answer = fitAnswer(ask, given);
  if (!TaskKind.safeParse(ask.kind).success) return answerHook(ctx, ask, answer);
  await answerTask(ctx, ask, answer);
  return getAsk(ctx, id);
}
