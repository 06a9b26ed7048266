import { type ChannelName, type OutboxRow, outbox } from '@farhand/db';
import { and, eq, gt, type SQL } from 'drizzle-orm';
import { type InOrg, wakeJob } from '../../platform/context.ts';
import type { Tx } from '../../platform/transaction.ts';
import { OUTBOX_JOBS } from './channel.ts';

export interface Delivery {
  channel: ChannelName;
  /** A browser's subscription, a webhook or a linked account. Select it `for key share`, or its deletion could fail this. */
  recipientId: string;
  /** A recipient is sent one row for each key. */
  key: string;
  content: unknown;
  sessionId?: string;
  dueAt?: Date;
}

const RECIPIENT_COLUMNS = {
  push: 'subscriptionId',
  webhook: 'webhookId',
  slack: 'accountId',
  telegram: 'accountId',
} as const;

/** The one way that anything leaves the server. It is sent once this transaction commits. Returns the rows that are new. */
export async function enqueue(ctx: InOrg, tx: Tx, deliveries: Delivery[]): Promise<OutboxRow[]> {
  if (deliveries.length === 0) return [];
  const now = new Date();
  const rows = deliveries.map(({ recipientId, dueAt = now, ...rest }) => ({
    ...rest,
    dueAt,
    [RECIPIENT_COLUMNS[rest.channel]]: recipientId,
  }));
  const added = await tx.insert(outbox).values(rows).onConflictDoNothing().returning();
  for (const row of added) wakeDelivery(ctx, tx, row, row.dueAt);
  return added;
}

/** For when what made these rows fail has been mended. */
export async function retryNow(ctx: InOrg, tx: Tx, which: SQL): Promise<void> {
  const waiting = and(which, eq(outbox.state, 'pending'), gt(outbox.failures, 0));
  const dueAt = new Date();
  for (const row of await tx.update(outbox).set({ dueAt }).where(waiting).returning())
    wakeDelivery(ctx, tx, row, dueAt);
}

export function wakeDelivery(ctx: InOrg, tx: Tx, { id, channel }: Pick<OutboxRow, 'id' | 'channel'>, at: Date): void {
  tx.afterCommit(`outbox:${id}`, () => wakeJob(ctx, OUTBOX_JOBS[channel], id, at));
}
