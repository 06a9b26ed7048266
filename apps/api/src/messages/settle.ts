import { messages } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, lt } from 'drizzle-orm';
import { attempt } from '../platform/attempt.ts';
import { type OrgContext, transact } from '../platform/context.ts';
import { lockSession, reloadSession } from '../sessions/find.ts';
import { deliverSoon, TYPING_DEADLINE_MS } from './deliver.ts';
import { moveMessages } from './move.ts';
import { pendingMessages } from './queue.ts';
import { isStale, STALE_REASON } from './return-stale.ts';

/** For a claimed message that the runner is known not to have typed: it waits again, or with a reason goes back. */
export async function releaseMessage(ctx: OrgContext, sessionId: string, id: string, reason?: string): Promise<void> {
  await transact(ctx, async (tx) => {
    await lockSession(tx, sessionId);
    await moveMessages(tx, sessionId, {
      from: 'delivering',
      to: reason ? 'returned' : 'queued',
      reason,
      only: eq(messages.id, id),
    });
  });
}

/**
 * Decides a delivery that got no clear answer, from the host's journal. If the journal has the message
 * it is never typed again, and its outcome will come as an event. `refusal` is the runner's, if it gave one.
 */
export async function settleDelivery(ctx: OrgContext, sessionId: string, refusal?: Failure): Promise<void> {
  const [message] = await transact(ctx, (tx) => pendingMessages(tx, sessionId));
  if (message?.state === 'delivering') {
    const { runnerId } = await reloadSession(ctx, sessionId);
    const check = await attempt(
      ctx.links.ask(runnerId, 'message.check', { sessionId, messageId: message.id }, TYPING_DEADLINE_MS),
    );
    if (check instanceof Failure || check.taken) return;
    await releaseMessage(ctx, sessionId, message.id, refusal?.message ?? (isStale(message) ? STALE_REASON : undefined));
  }
  if (message) deliverSoon(ctx, sessionId);
}

/** Picks up what a failed wake-up left: a claim that nobody is typing, or a queued message that is free to go. */
export async function resumeDeliveries(ctx: OrgContext): Promise<void> {
  const sessionsWith = (filter: ReturnType<typeof and>): Promise<{ id: string }[]> =>
    transact(ctx, (tx) => tx.selectDistinct({ id: messages.sessionId }).from(messages).where(filter));
  const overdue = and(
    eq(messages.state, 'delivering'),
    lt(messages.changedAt, new Date(Date.now() - TYPING_DEADLINE_MS)),
  );
  for (const { id } of await sessionsWith(eq(messages.state, 'queued'))) deliverSoon(ctx, id);
  await Promise.all((await sessionsWith(overdue)).map(({ id }) => settleDelivery(ctx, id)));
}
