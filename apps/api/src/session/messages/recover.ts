import { asks, messages, sessions } from '@farhand/db';
import { and, eq, gte, inArray, sql } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import { isUnfinishedTask } from '../asks/find.ts';
import type { OrgContext } from '../context.ts';
import { recoverDelivery, recoverSoon, TYPING_DEADLINE_MS } from './deliver.ts';
import { isPending } from './queue.ts';

/** For runners that stayed connected while the node that was delivering to them went away. */
export async function recoverDeliveriesOf(ctx: OrgContext, runnerIds: string[]): Promise<void> {
  const pending = await transact(ctx, (tx) =>
    tx
      .selectDistinct({ id: sessions.id })
      .from(messages)
      .innerJoin(sessions, eq(sessions.id, messages.sessionId))
      .where(and(isPending, inArray(sessions.runnerId, runnerIds))),
  );
  for (const { id } of pending) recoverSoon(ctx, id);
}

/** For the sweep: a claim that nobody is typing, or a message or an answer whose wake-up was lost. */
export async function resumeDeliveries(ctx: OrgContext): Promise<void> {
  const isBeingTyped = and(
    eq(messages.state, 'delivering'),
    gte(messages.changedAt, new Date(Date.now() - TYPING_DEADLINE_MS)),
  );
  const waiting = await transact(ctx, (tx) =>
    tx
      .select({ id: messages.sessionId })
      .from(messages)
      .where(isPending)
      .union(
        tx
          .select({ id: asks.sessionId })
          .from(asks)
          .where(and(isUnfinishedTask, sql`${asks.delivery} ->> 'state' = 'waiting'`)),
      )
      .except(tx.select({ id: messages.sessionId }).from(messages).where(isBeingTyped)),
  );
  await Promise.all(waiting.map(({ id }) => attempt(recoverDelivery(ctx, id))));
}
