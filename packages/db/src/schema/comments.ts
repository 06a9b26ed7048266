import type { CommentContent } from '@farhand/protocol';
import { integer, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { repos } from './runners.ts';
import { orgId, orgIsolation } from './tenant.ts';

/** Review comments that are not sent yet. */
export const comments = pgTable(
  'comments',
  {
    orgId,
    repoId: uuid()
      .notNull()
      .references(() => repos.id, { onDelete: 'cascade' }),
    /** With the repo, it names the workspace. */
    worktree: text().notNull(),
    authorId: uuid().notNull(),
    id: uuid().notNull(),
    /** Null once it is deleted or sent. The row stays, so that a late request cannot bring it back. */
    content: jsonb().$type<CommentContent>(),
    version: integer().notNull(),
    /** The latest series of changes and how far each got, newest first. */
    edits: jsonb().$type<{ id: string | null; step: number }[]>().notNull(),
    createdAt: time().notNull().defaultNow(),
    updatedAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), primaryKey({ columns: [table.repoId, table.worktree, table.authorId, table.id] })],
);
export type CommentRow = typeof comments.$inferSelect;
