import { type MessageRow, messages, type SessionRow } from '@farhand/db';
import { Failure, FIX_REQUESTS, type FixRequest, MAX_QUEUED_MESSAGES, type Message, maskAll } from '@farhand/protocol';
import { and, desc, eq, sql } from 'drizzle-orm';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../context.ts';
import { visibleSession } from '../find.ts';
import { findMessage, firstInQueue, isPending, type QueueEntry, queueOrder, waitingFor } from './queue.ts';
import { maySendAgain } from './secrets.ts';

/** Answers and a run's message may come on top of a full queue. */
const MAX_LISTED = 2 * MAX_QUEUED_MESSAGES;

function presentMessage(ctx: MemberContext, session: SessionRow, message: MessageRow, first?: QueueEntry): Message {
  const { id, text, state, reason, createdAt } = message;
  const masked = maskAll({
    id,
    text,
    state,
    reason,
    waitingFor: waitingFor(ctx, session, message, first),
    notBefore: message.notBefore?.toISOString() ?? null,
    turnId: message.turnId,
    sender: { id: message.senderId, name: message.senderName },
    createdAt: createdAt.toISOString(),
  });
  return message.senderId === ctx.userId && maySendAgain(message) ? { ...masked, text } : masked;
}

export function getMessage(ctx: MemberContext, sessionId: string, id: string): Promise<Message> {
  return transact(ctx, async (tx) => {
    const session = await visibleSession(tx, ctx, sessionId);
    const message = await findMessage(tx, id);
    if (message?.sessionId !== sessionId) throw new Failure('not_found', 'This session has no message with that id.');
    return presentMessage(ctx, session, message, await firstInQueue(tx, sessionId));
  });
}

export function listPendingMessages(ctx: MemberContext, sessionId: string): Promise<Message[]> {
  return transact(ctx, async (tx) => {
    const session = await visibleSession(tx, ctx, sessionId);
    const ofSession = and(eq(messages.sessionId, sessionId), isPending);
    const pending = await tx.select().from(messages).where(ofSession).orderBy(queueOrder).limit(MAX_LISTED);
    return pending.map((message) => presentMessage(ctx, session, message, pending[0]));
  });
}

/** Newest first, in any state. */
export function listFixRequests(ctx: MemberContext, sessionId: string, kind: FixRequest): Promise<Message[]> {
  return transact(ctx, async (tx) => {
    const session = await visibleSession(tx, ctx, sessionId);
    const which = and(eq(messages.sessionId, sessionId), sql`starts_with(${messages.text}, ${FIX_REQUESTS[kind]})`);
    const found = await tx.select().from(messages).where(which).orderBy(desc(messages.position)).limit(MAX_LISTED);
    const first = await firstInQueue(tx, sessionId);
    return found.map((message) => presentMessage(ctx, session, message, first));
  });
}
