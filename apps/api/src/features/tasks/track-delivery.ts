import { type AskRow, asks, type MessageRow, messages } from '@farhand/db';
import { ANSWER_MARK, holdsAnswer, maskSecrets, type NewEvent } from '@farhand/protocol';
import { and, arrayContains, eq, inArray } from 'drizzle-orm';
import { isUnfinishedTask } from '../../session/asks/find.ts';
import { changeAsk } from '../../session/asks/store.ts';
import type { LockedSession } from '../../session/context.ts';
import type { MessageCause } from '../../session/facts.ts';
import { moveMessages } from '../../session/messages/move.ts';
import { eraseSecrets } from '../../session/messages/secrets.ts';
import { withSessionIn } from '../../session/with-session.ts';
import { markAnswerUrgent } from './send-answers.ts';
import { unfinishedTasks } from './store.ts';
import { answerText, nameOf } from './wording.ts';

async function markHeard(session: LockedSession, task: AskRow): Promise<void> {
  await changeAsk(session, task, { delivery: { state: 'delivered' } });
  const only = arrayContains(messages.askIds, [task.id]);
  await moveMessages(session, { from: 'queued', to: 'cancelled', only });
  const tries = and(eq(messages.sessionId, session.id), only);
  for (const message of await session.tx.select().from(messages).where(tries)) await eraseSecrets(session, message);
}

async function hold(
  session: LockedSession,
  task: AskRow,
  { state, reason }: MessageRow,
  cause: MessageCause,
): Promise<void> {
  const blocked = state === 'returned' && cause === 'runner';
  await changeAsk(session, task, { delivery: { state: 'held', reason: reason ?? undefined }, blocked });
  if (!blocked) return;
  const text = `The answer to ${nameOf(task)} did not reach the agent. It goes with your next prompt, or with Send now.`;
  await session.append({ type: 'notice', data: { code: 'answer_held', text } });
}

/** An answer's delivery follows its latest message. Any of its messages can deliver it, however late. */
export async function trackAnswers(session: LockedSession, message: MessageRow, cause: MessageCause): Promise<void> {
  const { ctx, tx } = session;
  if (!message.askIds) return;
  for (const task of await tx
    .select()
    .from(asks)
    .where(and(inArray(asks.id, message.askIds), isUnfinishedTask))) {
    if (task.sessionId === session.id) await trackAnswer(session, task, message, cause);
    // The task was passed on before its old session's record said what became of the message.
    else await withSessionIn(ctx, tx, task.sessionId, (successor) => trackAnswer(successor, task, message, cause));
  }
}

async function trackAnswer(
  session: LockedSession,
  task: AskRow,
  message: MessageRow,
  cause: MessageCause,
): Promise<unknown> {
  const { id, state } = message;
  if (state === 'delivered') return markHeard(session, task);
  if (task.messageId !== id) return;
  if (state === 'delivering') return changeAsk(session, task, { delivery: { state: 'sending' } });
  if (state === 'queued') return changeAsk(session, task, { delivery: { state: 'waiting' } });
  return cause === 'queued' ? changeAsk(session, task, { messageId: null }) : hold(session, task, message, cause);
}

/** Only a person gives an answer, so a session that has none gets none while its lock is held. */
const withoutAnswers = new WeakSet<LockedSession>();

/** A prompt that entered frees the held answers, and one from the keyboard takes the waiting ones along. */
export async function sendAnswersWithPrompt(session: LockedSession, { type, data }: NewEvent): Promise<void> {
  if (type !== 'user.message' || withoutAnswers.has(session)) return;
  const { text, messageId, imported, agentId } = data;
  if (imported || agentId || /^[!/]/.test(text) || (messageId && text.startsWith(ANSWER_MARK))) return;
  const answered = (await unfinishedTasks(session)).filter(({ delivery }) => delivery);
  if (answered.length === 0) withoutAnswers.add(session);
  for (const task of answered) {
    // An engine may join an answer to another prompt, and a person may submit one that came back to the box.
    if (holdsAnswer(text, maskSecrets(answerText(task)))) await markHeard(session, task);
    else if (task.delivery?.state === 'held' || !messageId) await markAnswerUrgent(session, task);
  }
}
