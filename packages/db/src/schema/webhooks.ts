import type { WebhookEvent } from '@farhand/protocol';
import { index, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import { maskedText, time } from './columns.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const webhooks = pgTable(
  'webhooks',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    ownerId: uuid().notNull(),
    name: maskedText(),
    host: text().notNull(),
    /** The token that gave its address or started it again, if one did. It stops when that has gone. */
    tokenId: uuid(),
    /** Its signing secret and its address, which may hold a secret too. */
    sealed: text().notNull(),
    events: text().array().$type<WebhookEvent[]>().notNull(),
    /** Why nothing more is sent to it. */
    stoppedBecause: text(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.orgId, table.ownerId)],
);
export type WebhookRow = typeof webhooks.$inferSelect;
