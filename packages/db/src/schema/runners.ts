import type { Build, Choices, Clone, EngineInfo } from '@farhand/protocol';
import { index, integer, jsonb, pgTable, text, unique, uuid } from 'drizzle-orm/pg-core';
import { maskedText, time } from './columns.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const runners = pgTable(
  'runners',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    ownerId: uuid().notNull(),
    name: maskedText().notNull(),
    /** From its last greeting. */
    linkVersion: integer(),
    /** From the same. A release that has no `farhand upgrade` names no build. */
    build: jsonb().$type<Build>(),
    engines: jsonb().$type<EngineInfo[]>().notNull().default([]),
    roots: jsonb().$type<string[]>().notNull().default([]),
    clones: jsonb().$type<Clone[]>().notNull().default([]),
    /** Says since when it is offline. Whether it is online is never stored. */
    lastSeenAt: time(),
    revokedAt: time(),
    /** A revoked runner that was taken off the lists keeps its row, for its sessions' sake. */
    removedAt: time(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.orgId, table.ownerId)],
);
export type RunnerRow = typeof runners.$inferSelect;

export const repos = pgTable(
  'repos',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    runnerId: uuid()
      .notNull()
      .references(() => runners.id, { onDelete: 'cascade' }),
    path: text().notNull(),
    name: maskedText().notNull(),
    engine: text().notNull(),
    choices: jsonb().$type<Choices>().notNull().default({}),
    /** A repo taken off its machine keeps its row, for its sessions' sake. */
    removedAt: time(),
  },
  (table) => [orgIsolation(), unique().on(table.runnerId, table.path)],
);
export type RepoRow = typeof repos.$inferSelect;
