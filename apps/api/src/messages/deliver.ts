import { setTimeout as sleep } from 'node:timers/promises';
import { type MessageRow, messages } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { attempt } from '../platform/attempt.ts';
import { inBackground, type OrgContext, type Tx, transact } from '../platform/context.ts';
import { lockSession } from '../sessions/find.ts';
import { moveMessages } from './move.ts';
import { pendingMessages, waitingFor } from './queue.ts';
import { releaseMessage, settleDelivery } from './settle.ts';

/** A long message is typed at the pace that its engine reads. */
export const TYPING_DEADLINE_MS = 90_000;
/** When the runner holds a message that its last status allowed, a newer status is on its way. */
const RETRY_AFTER_HOLD_MS = 500;

/** Call it whenever the next message may have become free to go. Any number of calls may overlap. */
export function deliverSoon(ctx: OrgContext, sessionId: string): void {
  inBackground(ctx, 'delivering a message', deliverNext(ctx, sessionId));
}

async function claimNext(tx: Tx, ctx: OrgContext, sessionId: string): Promise<[MessageRow, string] | undefined> {
  const session = await lockSession(tx, sessionId);
  const pending = await pendingMessages(tx, sessionId);
  const [next] = pending;
  if (next?.state !== 'queued' || waitingFor(ctx, session, next, pending)) return undefined;
  await moveMessages(tx, sessionId, { from: 'queued', to: 'delivering', only: eq(messages.id, next.id) });
  return [next, session.runnerId];
}

async function deliverNext(ctx: OrgContext, sessionId: string): Promise<void> {
  const claimed = await transact(ctx, (tx) => claimNext(tx, ctx, sessionId));
  if (!claimed) return;
  const [{ id: messageId, text, now, origin, createdAt }, runnerId] = claimed;
  const message = { sessionId, messageId, text, now, origin, queuedAt: createdAt.toISOString() };

  const answer = await attempt(ctx.links.ask(runnerId, 'message.deliver', message, TYPING_DEADLINE_MS));
  if (answer instanceof Failure)
    return settleDelivery(ctx, sessionId, answer.code === 'runner_offline' ? undefined : answer);
  if (!answer.hold) return;

  await releaseMessage(ctx, sessionId, messageId);
  await sleep(RETRY_AFTER_HOLD_MS, undefined, { signal: ctx.stopping });
  deliverSoon(ctx, sessionId);
}
