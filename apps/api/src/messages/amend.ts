import { messages } from '@farhand/db';
import { Failure, type Message } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { type MemberContext, transact } from '../platform/context.ts';
import { lockSession } from '../sessions/find.ts';
import { drivableSession } from '../sharing/access.ts';
import { deliverSoon } from './deliver.ts';
import { moveMessages } from './move.ts';
import { getMessage } from './read.ts';

export async function cancelMessage(ctx: MemberContext, sessionId: string, id: string): Promise<Message> {
  await transact(ctx, async (tx) => {
    await drivableSession(tx, ctx, sessionId);
    await lockSession(tx, sessionId);
    await moveMessages(tx, sessionId, { from: 'queued', to: 'cancelled', only: eq(messages.id, id) });
  });
  const message = await getMessage(ctx, sessionId, id);
  if (message.state === 'cancelled') return message;
  throw new Failure('conflict', `It is too late to cancel: this message is ${message.state}.`);
}

/** Lets a queued message go without waiting for the turn to end. One that has left the queue is as it was. */
export async function hurryMessage(ctx: MemberContext, sessionId: string, id: string): Promise<Message> {
  await transact(ctx, async (tx) => {
    await drivableSession(tx, ctx, sessionId);
    await lockSession(tx, sessionId);
    await tx
      .update(messages)
      .set({ now: true })
      .where(and(eq(messages.sessionId, sessionId), eq(messages.id, id)));
  });
  deliverSoon(ctx, sessionId);
  return getMessage(ctx, sessionId, id);
}
