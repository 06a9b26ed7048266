import { integer, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { orgId, orgIsolation } from './tenant.ts';

/** A timeline has the id of its session or chat. */
export const timelines = pgTable(
  'timelines',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    /** The last number given out. Taking numbers under this row's lock leaves no gap for a follower to miss. */
    head: integer().notNull().default(0),
  },
  () => [orgIsolation()],
);

export const events = pgTable(
  'events',
  {
    orgId,
    timelineId: uuid()
      .notNull()
      .references(() => timelines.id, { onDelete: 'cascade' }),
    seq: integer().notNull(),
    /** A hash of timeline and key. As one column, the check for repeats stays quick as a timeline grows. */
    fingerprint: uuid().notNull().unique(),
    type: text().notNull(),
    at: time().notNull(),
    data: jsonb().notNull(),
  },
  (table) => [orgIsolation(), primaryKey({ columns: [table.timelineId, table.seq] })],
);
