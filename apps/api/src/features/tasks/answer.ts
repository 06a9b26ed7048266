import { type Ask, type AskAnswer, Failure } from '@farhand/protocol';
import { personOf } from '../../platform/member.ts';
import { alreadyAnswered } from '../../session/asks/find.ts';
import { changeAsk } from '../../session/asks/store.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { markAnswerUrgent } from './send-answers.ts';
import { withTask } from './store.ts';

/** The caller has checked that this member may answer it, and that the answer fits. Its session may be offline, or have ended. */
export function answerTask(ctx: MemberContext, ask: Ask, given: AskAnswer): Promise<void> {
  const { now = false, ...answer } = given;
  return withTask(ctx, ask, (session, task) => {
    if (task.state !== 'open') throw alreadyAnswered(task);
    const delivery = { state: 'waiting' } as const;
    return changeAsk(session, task, { state: 'answered', answer, answeredBy: personOf(ctx), delivery, now });
  });
}

/** An answer that is being sent, or has been heard, is left as it is. */
export async function sendAnswerNow(ctx: MemberContext, ask: Ask): Promise<void> {
  await getSessionToDrive(ctx, ask.sessionId);
  await withTask(ctx, ask, (session, task) => {
    if (!task.delivery) throw new Failure('conflict', 'This task has no answer to send. Answer it first.');
    return markAnswerUrgent(session, task);
  });
}
