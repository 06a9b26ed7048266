import type { AnswerDelivery, Ask, AskAnswer, AskDetail, AskKind, AskState } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { index, integer, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const asks = pgTable(
  'asks',
  {
    /** Made on the machine, so it is unique only within an org. */
    id: uuid().notNull(),
    orgId,
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    kind: text().$type<AskKind>().notNull(),
    title: text().notNull(),
    detail: jsonb().$type<AskDetail>().notNull(),
    state: text().$type<AskState>().notNull().default('open'),
    number: integer(),
    answer: jsonb().$type<AskAnswer>(),
    answeredBy: jsonb().$type<NonNullable<Ask['answeredBy']>>(),
    note: text(),
    delivery: jsonb().$type<AnswerDelivery>(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.orgId, table.id] }),
    index().on(table.sessionId),
    index('asks_open').on(table.orgId, table.createdAt).where(sql`state = 'open'`),
  ],
);
export type AskRow = typeof asks.$inferSelect;
