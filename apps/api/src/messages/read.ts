import { Failure, type Message } from '@farhand/protocol';
import { type MemberContext, transact } from '../platform/context.ts';
import { visibleSession } from '../sessions/find.ts';
import { pendingMessages, presentMessage } from './queue.ts';
import { findMessage } from './send.ts';

export function getMessage(ctx: MemberContext, sessionId: string, id: string): Promise<Message> {
  return transact(ctx, async (tx) => {
    const session = await visibleSession(tx, ctx, sessionId);
    const message = await findMessage(tx, id);
    if (message?.sessionId !== sessionId) throw new Failure('not_found', 'This session has no message with that id.');
    return presentMessage(ctx, session, message, await pendingMessages(tx, sessionId));
  });
}

export function listPendingMessages(ctx: MemberContext, sessionId: string): Promise<Message[]> {
  return transact(ctx, async (tx) => {
    const session = await visibleSession(tx, ctx, sessionId);
    const pending = await pendingMessages(tx, sessionId);
    return pending.map((message) => presentMessage(ctx, session, message, pending));
  });
}
