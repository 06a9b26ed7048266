import type { FiringState, WorktreeFate } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { boolean, index, integer, pgTable, primaryKey, text, uniqueIndex, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { repos } from './runners.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const schedules = pgTable(
  'schedules',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    ownerId: uuid().notNull(),
    ownerName: text().notNull(),
    /** The token that made, changed or resumed it last, if one did. It is paused when that has gone. */
    tokenId: uuid(),
    repoId: uuid()
      .notNull()
      .references(() => repos.id),
    cron: text().notNull(),
    timeZone: text().notNull(),
    /** Masked. If it held a secret, the whole of it is encrypted in `sealedObjective`. */
    objective: text().notNull(),
    sealedObjective: text(),
    engine: text().notNull(),
    worktree: boolean().notNull(),
    model: text(),
    mode: text(),
    maxSteps: integer().notNull(),
    maxMinutes: integer().notNull(),
    /** The first time that has no firing yet. Null while it is paused. */
    nextAt: time(),
    pausedBecause: text(),
    /** In a row. */
    failures: integer().notNull().default(0),
    /** A deleted one keeps its row until its last run has been cleaned up after. */
    deletedAt: time(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.orgId), index().on(table.repoId)],
);
export type ScheduleRow = typeof schedules.$inferSelect;

/** One time of a schedule, or one "Run now". */
export const firings = pgTable(
  'firings',
  {
    /** Also its run's id. It follows from the schedule, and the time or the request. */
    id: uuid().notNull(),
    orgId,
    scheduleId: uuid()
      .notNull()
      .references(() => schedules.id, { onDelete: 'cascade' }),
    state: text().$type<FiringState>().notNull(),
    reason: text().notNull(),
    dueAt: time().notNull(),
    /** How many times it stands for. */
    times: integer().notNull().default(1),
    byHand: boolean().notNull().default(false),
    /** How many sessions it has had that ended, after a break, before its run could start. */
    lostSessions: integer().notNull().default(0),
    /** When its run started. */
    startedAt: time(),
    sessionId: uuid().references(() => sessions.id, { onDelete: 'set null' }),
    branch: text(),
    /** What became of its session and its worktree. Null if it had neither. */
    fate: text().$type<WorktreeFate>(),
    /** A person has typed in its session or sent to it, so that is theirs to end. */
    takenUp: boolean().notNull().default(false),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.orgId, table.id] }),
    uniqueIndex('firings_one_open').on(table.scheduleId).where(sql`state in ('waiting', 'running')`),
    index().on(table.scheduleId, table.createdAt),
    index().on(table.sessionId),
  ],
);
export type FiringRow = typeof firings.$inferSelect;
