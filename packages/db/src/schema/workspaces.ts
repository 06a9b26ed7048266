import type { ChangeTotals, PullRequestSummary } from '@farhand/protocol';
import { jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { repos } from './runners.ts';
import { orgId, orgIsolation } from './tenant.ts';

/** What the machine last said of a folder that sessions work in. The row is made when there is something to keep. */
export const workspaces = pgTable(
  'workspaces',
  {
    orgId,
    repoId: uuid()
      .notNull()
      .references(() => repos.id, { onDelete: 'cascade' }),
    /** The branch that the worktree was made for, whatever it is on now. Empty for the repo's own folder. */
    worktree: text().notNull(),
    /** Only for a worktree. In the repo's own folder each session has its own. */
    changes: jsonb().$type<ChangeTotals>(),
    pullRequest: jsonb().$type<PullRequestSummary>(),
  },
  (table) => [orgIsolation(), primaryKey({ columns: [table.repoId, table.worktree] })],
);
export type WorkspaceRow = typeof workspaces.$inferSelect;
