import type { AnswerDelivery, Ask, AskAnswer, AskDetail, AskKind, AskState } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { boolean, index, integer, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { repos } from './runners.ts';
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
    /** The latest message that carries a task's answer. Null while the answer waits for one. */
    messageId: uuid(),
    /** The answer does not wait for the turn to end. */
    now: boolean().notNull().default(false),
    /** The answer is held because the engine refused it, and not for want of evidence. */
    blocked: boolean().notNull().default(false),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.orgId, table.id] }),
    index().on(table.sessionId),
    index('asks_unfinished_tasks')
      .on(table.orgId, table.sessionId)
      .where(sql`number is not null and (state = 'open' or delivery ->> 'state' <> 'delivered')`),
    index('asks_open').on(table.orgId, table.createdAt).where(sql`state = 'open'`),
  ],
);
export type AskRow = typeof asks.$inferSelect;

/** The last number that a repo gave to a task. It has a row of its own, so that taking one does not lock the repo. */
export const taskCounters = pgTable(
  'task_counters',
  {
    repoId: uuid()
      .primaryKey()
      .references(() => repos.id, { onDelete: 'cascade' }),
    orgId,
    last: integer().notNull(),
  },
  () => [orgIsolation()],
);
