import { randomUUID } from 'node:crypto';
import type { Ask, AskAnswer } from '@farhand/protocol';
import { personOf } from '../../platform/member.ts';
import { markRead, noteUse } from '../../session/activity.ts';
import { alreadyAnswered } from '../../session/asks/find.ts';
import { changeAsk, findAsk } from '../../session/asks/store.ts';
import type { MemberContext } from '../../session/context.ts';
import { resumeSession } from '../../session/lifecycle/resume.ts';
import { findScheduled, reschedule } from '../../session/messages/scheduled.ts';
import { queueMessage } from '../../session/messages/send.ts';
import { retryOf } from '../../session/turns/retry.ts';
import { withSessionToDrive } from '../../session/with-session.ts';

/**
 * Trying again takes nothing over from a run. If one is waiting to try, it is the run's own message that goes.
 * An agent that has gone is resumed first, so that the card stays if that fails.
 */
export async function answerError(ctx: MemberContext, shown: Ask, answer: AskAnswer): Promise<void> {
  const resumedId = 'retry' in answer && shown.detail.agentGone && (await resumeSession(ctx, shown.sessionId));
  const unsent = await withSessionToDrive(ctx, shown.sessionId, async (session) => {
    const ask = await findAsk(session, shown.id);
    if (ask?.state !== 'open') throw alreadyAnswered(ask ?? shown);
    await changeAsk(session, ask, { state: 'answered', answer, answeredBy: personOf(ctx) });
    await noteUse(session, ctx.userId);
    await markRead(session, ctx.userId);
    const { turnId, error } = ask.detail;
    if (!('retry' in answer) || !turnId) return;
    const notBefore = answer.retry === 'at_reset' && error?.retryAt ? new Date(error.retryAt) : undefined;
    const retry = { id: randomUUID(), ...(await retryOf(session, turnId)), notBefore };
    if (resumedId) return retry;
    if (await findScheduled(session)) await reschedule(session, notBefore ?? new Date());
    else await queueMessage(session, ctx, retry);
    return undefined;
  });
  if (resumedId && unsent) await withSessionToDrive(ctx, resumedId, (next) => queueMessage(next, ctx, unsent));
}
