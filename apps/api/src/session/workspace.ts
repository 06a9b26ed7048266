import { type SessionRow, sessions, type Transaction, type WorkspaceRow, workspaces } from '@farhand/db';
import type { SessionFolder } from '@farhand/protocol';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import { repoPathOf } from '../fleet/repos/find.ts';
import { transact } from '../platform/transaction.ts';
import type { OrgContext } from './context.ts';

export type WorkspaceKey = Pick<WorkspaceRow, 'repoId' | 'worktree'>;

export function workspaceOf({ repoId, launch }: Pick<SessionRow, 'repoId' | 'launch'>): WorkspaceKey {
  return { repoId, worktree: launch.worktree?.branch ?? '' };
}

/** None until the session has started. It may have been meant for a worktree, so the repo's own folder does not stand in. */
export async function folderOf(ctx: OrgContext, { id, repoId, cwd }: SessionRow): Promise<SessionFolder | undefined> {
  return cwd ? { sessionId: id, repoPath: await transact(ctx, (tx) => repoPathOf(tx, repoId)), cwd } : undefined;
}

/** A session's `worktree`, as `workspaceOf` gives it. */
export const SESSION_WORKTREE: SQL = sql`coalesce(${sessions.launch} -> 'worktree' ->> 'branch', '')`;

/** A session's `workspaceId`. */
export const WORKSPACE_ID: SQL = sql`${sessions.repoId} || '/' || ${SESSION_WORKTREE}`;

/** Joins sessions to their workspaces. */
export const IN_WORKSPACE: SQL | undefined = and(
  eq(workspaces.repoId, sessions.repoId),
  eq(workspaces.worktree, SESSION_WORKTREE),
);

export async function updateWorkspace(
  tx: Transaction,
  key: WorkspaceKey,
  changes: Partial<Pick<WorkspaceRow, 'changes' | 'pullRequest'>>,
): Promise<void> {
  await tx
    .insert(workspaces)
    .values({ ...key, ...changes })
    .onConflictDoUpdate({ target: [workspaces.repoId, workspaces.worktree], set: changes });
}
