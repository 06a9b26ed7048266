import type { RunState } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { boolean, index, integer, pgTable, primaryKey, text, uniqueIndex, uuid } from 'drizzle-orm/pg-core';
import { chats } from './chats.ts';
import { time } from './columns.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';

/** All of a run's state, so that any server can take its next step. */
export const runs = pgTable(
  'runs',
  {
    id: uuid().notNull(),
    orgId,
    ownerId: uuid().notNull(),
    ownerName: text().notNull(),
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    chatId: uuid().references(() => chats.id, { onDelete: 'set null' }),
    title: text().notNull(),
    /** Told with its end, such as that it started late. */
    note: text(),
    state: text().$type<RunState>().notNull().default('running'),
    reason: text().notNull(),
    paused: boolean().notNull().default(false),
    verified: boolean().notNull().default(false),
    /** A hash of its folder's files when it started, where git could give one, and whether they were the same at its end. */
    filesAtStart: text(),
    changedNothing: boolean().notNull().default(false),
    steps: integer().notNull().default(1),
    maxSteps: integer().notNull(),
    /** What this step says to the agent, and the message that carries it once it is queued. */
    prompt: text().notNull(),
    messageId: uuid(),
    /** A hash of the check's last failure, and how many times in a row it has come. */
    failure: text(),
    failureRepeats: integer().notNull().default(0),
    /** How many turns in a row have stopped at a limit or a login. */
    waits: integer().notNull().default(0),
    /** Moved on by the length of each wait, when that wait ends. */
    deadlineAt: time().notNull(),
    waitingSince: time(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.orgId, table.id] }),
    uniqueIndex('runs_one_active').on(table.sessionId).where(sql`state in ('running', 'waiting')`),
    index().on(table.sessionId, table.createdAt),
  ],
);
export type RunRow = typeof runs.$inferSelect;
