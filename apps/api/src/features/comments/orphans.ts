import { comments, sessions } from '@farhand/db';
import { and, eq, notExists } from 'drizzle-orm';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { SESSION_WORKTREE } from '../../session/workspace.ts';

/** Comments go with the last session of their workspace. */
export async function deleteOrphanedComments({ tx }: { tx: Tx }): Promise<void> {
  const inWorkspace = and(eq(sessions.repoId, comments.repoId), eq(SESSION_WORKTREE, comments.worktree));
  await tx.delete(comments).where(notExists(tx.select({ id: sessions.id }).from(sessions).where(inWorkspace)));
}

/** For after sessions were deleted in bulk. */
export function sweepComments(ctx: OrgContext): Promise<void> {
  return transact(ctx, (tx) => deleteOrphanedComments({ tx }));
}
