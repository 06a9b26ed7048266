import type { SessionRow } from '@farhand/db';
import { type Ask, type AskAnswer, Failure, type InboxAsk, TaskKind } from '@farhand/protocol';
import { repoPathOf } from '../../fleet/repos/find.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { auditAlone } from '../../identity/audit.ts';
import { personOf } from '../../platform/member.ts';
import { transact } from '../../platform/transaction.ts';
import { alreadyAnswered } from '../../session/asks/find.ts';
import { changeAsk, findAsk } from '../../session/asks/store.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { KEYS_DEADLINE_MS } from '../../session/steer.ts';
import { withSession } from '../../session/with-session.ts';
import { answerTask } from '../tasks/answer.ts';
import { answerError } from './answer-error.ts';
import { checkAnswer } from './check-answer.ts';
import { getAsk } from './list.ts';

/** An option that quits the engine may end the session before its machine has reported the choice. */
function recordChoice(ctx: MemberContext, sessionId: string, id: string, answer: AskAnswer): Promise<void> {
  return withSession(ctx, sessionId, async (session) => {
    const ask = await findAsk(session, id);
    if (ask && !ask.answer)
      await changeAsk(session, ask, { state: 'answered', answer, answeredBy: personOf(ctx), note: null });
  });
}

/** The session's machine decides which answer was first. */
async function answerEngine(
  ctx: MemberContext,
  session: SessionRow,
  { id, detail }: Ask,
  answer: AskAnswer,
): Promise<void> {
  const { id: sessionId, runnerId, repoId } = session;
  await requireOnline(ctx, runnerId);
  const repoPath = await transact(ctx, (tx) => repoPathOf(tx, repoId));
  const params = { sessionId, repoPath, askId: id, answeredBy: personOf(ctx) };
  if (detail.dialogId && 'option' in answer) {
    await ctx.links.ask(
      runnerId,
      'dialog.answer',
      { ...params, dialogId: detail.dialogId, option: answer.option },
      KEYS_DEADLINE_MS,
    );
    return recordChoice(ctx, sessionId, id, answer);
  }
  const { taken } = await ctx.links.ask(runnerId, 'ask.answer', { ...params, answer });
  if (taken) return;
  const ask = await getAsk(ctx, id);
  throw ask.state === 'open'
    ? new Failure('conflict', 'The agent is no longer waiting for this answer.')
    : alreadyAnswered(ask);
}

export async function answerAsk(ctx: MemberContext, id: string, given: AskAnswer): Promise<InboxAsk> {
  const ask = await getAsk(ctx, id);
  const session = await getSessionToDrive(ctx, ask.sessionId);
  if (ask.state !== 'open') throw alreadyAnswered(ask);
  const answer = checkAnswer(ask, given);
  if (TaskKind.safeParse(ask.kind).success) await answerTask(ctx, ask, answer);
  else if (ask.kind === 'error') await answerError(ctx, ask, answer);
  else await answerEngine(ctx, session, ask, answer);
  const decision = 'decision' in answer ? answer.decision : null;
  await auditAlone(ctx, 'ask.answered', ask.sessionId, { askId: id, kind: ask.kind, decision });
  return getAsk(ctx, id);
}
