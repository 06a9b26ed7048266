import type { Access, AuditAction, AuditEntry, Person } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { check, index, jsonb, pgTable, text, unique, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { repos } from './runners.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const shares = pgTable(
  'shares',
  {
    orgId,
    userId: uuid().notNull(),
    sessionId: uuid().references(() => sessions.id, { onDelete: 'cascade' }),
    repoId: uuid().references(() => repos.id, { onDelete: 'cascade' }),
    access: text().$type<Access>().notNull(),
  },
  (table) => [
    orgIsolation(),
    check('shares_one_thing', sql`num_nonnulls(session_id, repo_id) = 1`),
    unique().on(table.sessionId, table.userId),
    unique().on(table.repoId, table.userId),
    index().on(table.userId),
  ],
);

/** The tenant role can add and read rows, and neither change nor delete one. */
export const auditLog = pgTable(
  'audit_log',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    /** Kept by value, so that an entry outlives its member. */
    actor: jsonb().$type<Person>(),
    action: text().$type<AuditAction>().notNull(),
    targetId: uuid(),
    detail: jsonb().$type<AuditEntry['detail']>().notNull(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.orgId, table.createdAt, table.id)],
);
