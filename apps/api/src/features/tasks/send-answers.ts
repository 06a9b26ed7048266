import { randomUUID } from 'node:crypto';
import { type AskRow, asks, type MessageRow, messages } from '@farhand/db';
import { holdsSecret, type TaskReply } from '@farhand/protocol';
import { and, arrayContains, eq, inArray, isNotNull } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { changeAsk } from '../../session/asks/store.ts';
import type { LockedSession } from '../../session/context.ts';
import { markUrgent } from '../../session/messages/change.ts';
import { moveMessages } from '../../session/messages/move.ts';
import { firstInQueue, isPending, queueOrder } from '../../session/messages/queue.ts';
import { queueMessage } from '../../session/messages/send.ts';
import { unfinishedTasks } from './store.ts';
import { answerText } from './wording.ts';

/** Engines cut a tool's result, or a hook's context, at about 10,000. A longer answer is typed. */
const SHOWN_BYTES = 6000;

function awaitsMessage({ delivery, messageId }: AskRow): boolean {
  return delivery?.state === 'waiting' && !messageId;
}

/** An answer gets its message only when it can go, so until then it may still go with a tool's result or a prompt. */
async function queueAnswers(session: LockedSession, tasks: AskRow[]): Promise<MessageRow> {
  const [id, askIds] = [randomUUID(), tasks.map((task) => task.id)];
  const { id: userId, name } = tasks[0]?.answeredBy ?? { id: session.row.ownerId, name: 'Farhand' };
  const sender = { userId, name };
  const text = tasks.map(answerText).join('\n\n');
  const now = tasks.some((task) => task.now);
  await session.tx.update(asks).set({ messageId: id }).where(inArray(asks.id, askIds));
  return queueMessage(session, sender, { id, text, now, origin: 'tool', askIds });
}

/** Queues the next answer if it could be typed at once. */
export async function queueDueAnswer(session: LockedSession): Promise<void> {
  const { id, state, hold, runnerId } = session.row;
  if (state !== 'live' || (hold && hold !== 'turn') || !session.ctx.links.online(runnerId)) return;
  const waiting = (await unfinishedTasks(session)).filter(awaitsMessage);
  const next = waiting.find((task) => task.now) ?? (hold ? undefined : waiting[0]);
  if (!next) return;
  const first = await firstInQueue(session.tx, id);
  const isBehind = first && (!next.now || first.now || first.state === 'delivering');
  if (!isBehind) await queueAnswers(session, [next]);
}

/** An answer with a secret is typed instead. The transcript is masked, so it could not confirm one that was shown. */
function canShow(text: string): boolean {
  return Buffer.byteLength(text) <= SHOWN_BYTES && !holdsSecret(text);
}

/** Claims, as one message, the waiting answers that fit in a tool's result or beside a prompt. */
export async function claimAnswers(session: LockedSession): Promise<TaskReply['answers']> {
  if (session.row.state !== 'live' || (await firstInQueue(session.tx, session.id))?.state === 'delivering')
    return undefined;
  const fitting: AskRow[] = [];
  for (const task of (await unfinishedTasks(session)).filter(awaitsMessage)) {
    if (canShow([...fitting, task].map(answerText).join('\n\n'))) fitting.push(task);
  }
  const carriesAnswer = and(eq(messages.sessionId, session.id), isPending, isNotNull(messages.askIds));
  const carriers = await session.tx.select().from(messages).where(carriesAnswer).orderBy(queueOrder);
  const queued = carriers.find(({ text }) => canShow(text));
  const message = queued ?? (fitting.length > 0 ? await queueAnswers(session, fitting) : undefined);
  if (!message) return undefined;
  await moveMessages(session, { from: 'queued', to: 'delivering', only: eq(messages.id, message.id) });
  return { id: message.id, text: message.text };
}

/** An answer that is merely unconfirmed may be in the engine's own queue, which is empty once the turn ends. */
async function mayBeQueuedInEngine(tx: Tx, { id, sessionId }: AskRow): Promise<boolean> {
  const unconfirmed = and(eq(messages.sessionId, sessionId), eq(messages.state, 'unconfirmed'));
  return (await tx.$count(messages, and(unconfirmed, arrayContains(messages.askIds, [id])))) > 0;
}

/** Lets an answer go without waiting for the turn to end. A held one will be a new message. */
export async function markAnswerUrgent(session: LockedSession, task: AskRow): Promise<void> {
  const now = !(await mayBeQueuedInEngine(session.tx, task));
  if (task.delivery?.state === 'held') {
    await changeAsk(session, task, { delivery: { state: 'waiting' }, messageId: null, blocked: false, now });
    return;
  }
  if (!now) return;
  await session.tx.update(asks).set({ now: true }).where(eq(asks.id, task.id));
  if (task.messageId) await markUrgent(session, task.messageId);
}
