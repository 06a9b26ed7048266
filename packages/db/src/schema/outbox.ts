import type { ChatApp } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { bigint, index, integer, jsonb, pgTable, text, unique, uuid } from 'drizzle-orm/pg-core';
import { botAccounts } from './bots.ts';
import { time } from './columns.ts';
import { pushSubscriptions } from './notifications.ts';
import { orgId, orgIsolation } from './tenant.ts';
import { webhooks } from './webhooks.ts';

export type ChannelName = 'push' | 'webhook' | ChatApp;

/** One thing to send to one recipient. It commits with what it tells of. */
export const outbox = pgTable(
  'outbox',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    position: bigint({ mode: 'number' }).generatedAlwaysAsIdentity(),
    channel: text().$type<ChannelName>().notNull(),
    /** One of these three is set, by the channel, so that a recipient which is deleted takes its rows along. */
    subscriptionId: uuid().references(() => pushSubscriptions.id, { onDelete: 'cascade' }),
    webhookId: uuid().references(() => webhooks.id, { onDelete: 'cascade' }),
    accountId: uuid().references(() => botAccounts.id, { onDelete: 'cascade' }),
    recipientId: uuid().notNull().generatedAlwaysAs(sql`coalesce(subscription_id, webhook_id, account_id)`),
    /** Names what happened, so that recording it twice sends it once. */
    key: text().notNull(),
    /** In the channel's own form. */
    content: jsonb().notNull(),
    /** The session that it tells of, if any. A trigger deletes the row with that session. */
    sessionId: uuid(),
    state: text().$type<'pending' | 'sent' | 'obsolete' | 'failed'>().notNull().default('pending'),
    failures: integer().notNull().default(0),
    /** What came of the last try, in words. */
    note: text(),
    dueAt: time().notNull(),
    /** A node is sending it. If that node dies, it is free again at this time. */
    claimedUntil: time(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    unique().on(table.recipientId, table.key),
    index('outbox_pending').on(table.orgId, table.recipientId, table.position).where(sql`state = 'pending'`),
    index().on(table.orgId, table.dueAt),
    index().on(table.subscriptionId),
    index().on(table.webhookId, table.createdAt, table.id),
    index().on(table.sessionId),
    index().on(table.accountId),
  ],
);
export type OutboxRow = typeof outbox.$inferSelect;
