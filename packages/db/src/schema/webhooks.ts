import { index, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const webhooks = pgTable(
  'webhooks',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    ownerId: uuid().notNull(),
    /** The token that made it, if one did. It stops when that has gone. */
    tokenId: uuid(),
    /** Its address may hold a secret too, so both are encrypted. */
    sealed: text().notNull(),
    events: text().array().notNull(),
    /** Why nothing more is sent to it. */
    stoppedBecause: text(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.orgId, table.ownerId)],
);
export type WebhookRow = typeof webhooks.$inferSelect;
