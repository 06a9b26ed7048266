import { type ChannelName, type OutboxRow, outbox } from '@farhand/db';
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

export function wakeDelivery(ctx: InOrg, tx: Tx, { id, channel }: Pick<OutboxRow, 'id' | 'channel'>, at: Date): void {
  tx.afterCommit(`outbox:${id}`, () => wakeJob(ctx, OUTBOX_JOBS[channel], id, at));
}
