import { messages } from '@farhand/db';
import { Failure, type Message } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import type { LockedSession, MemberContext } from '../context.ts';
import { withSessionToDrive } from '../with-session.ts';
import { moveMessages } from './move.ts';
import { getMessage } from './read.ts';
import { takesMessagesInTurn } from './urgency.ts';

export async function cancelMessage(ctx: MemberContext, sessionId: string, id: string): Promise<Message> {
  await withSessionToDrive(ctx, sessionId, (session) =>
    moveMessages(session, { from: 'queued', to: 'cancelled', only: eq(messages.id, id) }),
  );
  const message = await getMessage(ctx, sessionId, id);
  if (message.state === 'cancelled') return message;
  throw new Failure('conflict', `It is too late to cancel: this message is ${message.state}.`);
}

/** Lets a queued message go without waiting for the turn to end, or for its time. One that has left the queue is as it was. */
export async function markUrgent(session: LockedSession, id: string): Promise<void> {
  await session.tx
    .update(messages)
    .set({ now: await takesMessagesInTurn(session), notBefore: null })
    .where(and(eq(messages.sessionId, session.id), eq(messages.id, id)));
}

export async function sendMessageNow(ctx: MemberContext, sessionId: string, id: string): Promise<Message> {
  await withSessionToDrive(ctx, sessionId, (session) => markUrgent(session, id));
  return getMessage(ctx, sessionId, id);
}

export async function returnMessagesOf(session: LockedSession, userId: string): Promise<void> {
  const reason = 'Its sender may no longer drive this session.';
  await moveMessages(session, { from: 'queued', to: 'returned', reason, only: eq(messages.senderId, userId) });
}
