import type { Person, WriteKind } from '@farhand/protocol';
import { jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';

/** A restore or a merge that a machine was asked for, until the server knows what came of it. */
export const pendingWrites = pgTable(
  'pending_writes',
  {
    orgId,
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    /** That of the request. */
    id: uuid().notNull(),
    kind: text().$type<WriteKind>().notNull(),
    askedBy: jsonb().$type<Person>().notNull(),
    /** A repeat renews it. */
    askedAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), primaryKey({ columns: [table.sessionId, table.id] })],
);
export type PendingWriteRow = typeof pendingWrites.$inferSelect;
