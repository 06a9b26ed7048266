import { type Ask, type AskAnswer, Failure } from '@farhand/protocol';
import { tooLate } from '../asks/answer.ts';
import { changeAsk } from '../asks/store.ts';
import { deliverSoon } from '../messages/deliver.ts';
import { type MemberContext, personOf, transact } from '../platform/context.ts';
import { getSessionToDrive } from '../sessions/find.ts';
import { hurryAnswer } from './carry.ts';
import { lockTask } from './store.ts';

/** The caller has checked that this member may answer it, and that the answer fits. Its session may be offline, or have ended. */
export async function answerTask(ctx: MemberContext, { id }: Pick<Ask, 'id'>, answer: AskAnswer): Promise<void> {
  const answeredBy = personOf(ctx);
  const { now = false, ...said } = answer as AskAnswer & { now?: boolean };
  const { sessionId } = await transact(ctx, async (tx) => {
    const task = await lockTask(tx, id);
    if (task.state !== 'open') throw tooLate(task);
    return changeAsk(tx, task, {
      state: 'answered',
      answer: said as AskAnswer,
      answeredBy,
      delivery: { state: 'waiting' },
      now,
    });
  });
  deliverSoon(ctx, sessionId);
}

/** An answer that is being sent, or has been heard, is left as it is. */
export async function sendAnswerNow(ctx: MemberContext, { id, ...ask }: Pick<Ask, 'id' | 'sessionId'>): Promise<void> {
  await getSessionToDrive(ctx, ask.sessionId);
  const { sessionId } = await transact(ctx, async (tx) => {
    const task = await lockTask(tx, id);
    if (!task.delivery) throw new Failure('conflict', 'This task has no answer to send. Answer it first.');
    await hurryAnswer(tx, task);
    return task;
  });
  deliverSoon(ctx, sessionId);
}
