import { isDeepStrictEqual } from 'node:util';
import { workspaces } from '@farhand/db';
import { mapStrings, maskAll, type NoPullRequest, PullRequestFacts, storable } from '@farhand/protocol';
import { and, eq, type SQL } from 'drizzle-orm';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { updateWorkspace, type WorkspaceKey } from '../../session/workspace.ts';

export function isWorkspace({ repoId, worktree }: WorkspaceKey): SQL | undefined {
  return and(eq(workspaces.repoId, repoId), eq(workspaces.worktree, worktree));
}

/**
 * Keeps what the forge said when it was asked at `at`, unless a later answer is kept already.
 * With `refreshOf`, only if the workspace's pull request is still that of this branch.
 */
export function keepPullRequest(
  ctx: OrgContext,
  key: WorkspaceKey,
  said: PullRequestFacts | NoPullRequest,
  at: Date,
  refreshOf?: string,
): Promise<void> {
  const readAt = at.toISOString();
  return transact(ctx, async (tx) => {
    const [row] = await tx.select().from(workspaces).where(isWorkspace(key)).for('update');
    const kept = row?.pullRequest;
    if (refreshOf !== undefined && kept?.branch !== refreshOf) return;
    // A time in the future is from before the clock was set back.
    if (kept && kept.readAt > readAt && Date.parse(kept.readAt) <= Date.now()) return;
    if (said.state === 'none')
      return kept?.branch === said.branch ? updateWorkspace(tx, key, { pullRequest: null }) : undefined;
    const facts = mapStrings(maskAll(PullRequestFacts.parse(said)), storable);
    const changedAt = kept && isDeepStrictEqual(facts, PullRequestFacts.parse(kept)) ? kept.changedAt : readAt;
    await updateWorkspace(tx, key, { pullRequest: { ...facts, readAt, changedAt, askedAt: readAt } });
  });
}
