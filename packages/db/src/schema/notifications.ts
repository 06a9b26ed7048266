import type { KindChoices, PushTarget } from '@farhand/protocol';
import { index, jsonb, pgTable, primaryKey, text, unique, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { apiTokens } from './identity.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const notificationChoices = pgTable(
  'notification_choices',
  {
    orgId,
    userId: uuid().notNull(),
    /** For browsers, and for each chat app. */
    kinds: jsonb().$type<KindChoices>().notNull(),
    slack: jsonb().$type<KindChoices>().notNull().default({}),
    telegram: jsonb().$type<KindChoices>().notNull().default({}),
  },
  (table) => [orgIsolation(), primaryKey({ columns: [table.orgId, table.userId] })],
);

/** A browser that takes a person's notifications. */
export const pushSubscriptions = pgTable(
  'push_subscriptions',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    userId: uuid().notNull(),
    /** The token that signed this browser in, if one did. It is told nothing once that is revoked. */
    tokenId: uuid().references(() => apiTokens.id, { onDelete: 'cascade' }),
    endpoint: text().notNull(),
    keys: jsonb().$type<PushTarget['keys']>().notNull(),
    renewedAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), unique().on(table.orgId, table.endpoint), index().on(table.userId)],
);
