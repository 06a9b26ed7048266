import type { Handlers, WORKTREE_METHODS } from '@farhand/protocol';
import type { SessionRegistry } from '../sessions/registry.ts';
import { untouchedUntil } from '../sessions/untouched.ts';
import { listBranches } from '../workspaces/branches.ts';
import { dropUnchanged } from '../workspaces/drop-unchanged.ts';
import { worktreeObstacle } from '../workspaces/obstacle.ts';
import { planWorktree } from '../workspaces/plan-worktree.ts';
import { removeWorktree } from '../workspaces/remove-worktree.ts';
import { planTidy, tidyWorktrees } from '../workspaces/tidy.ts';
import { listWorktrees, type RepoInUse } from '../workspaces/worktrees.ts';

export function worktreeHandlers(registry: SessionRegistry): Handlers<typeof WORKTREE_METHODS> {
  const { machine, worktreeLock } = registry;
  const repoAt = (repoPath: string): RepoInUse => ({ machine, repoPath, busyFolders: () => registry.busyFolders() });
  /** With a second session in it, or none on record, nothing says who wrote when. */
  function untouched(path: string): number {
    const [only, other] = registry.startedIn(path);
    return only && !other ? untouchedUntil(only) : 0;
  }
  return {
    'worktree.plan': ({ repoPath, wanted }) => planWorktree(machine, repoPath, wanted),
    'worktree.obstacle': async ({ repoPath }) => ({ obstacle: await worktreeObstacle(machine, repoPath) }),
    'worktree.list': async ({ repoPath }) => ({ items: await listWorktrees(repoAt(repoPath)) }),
    'worktree.remove': ({ repoPath, ...request }) =>
      worktreeLock.run(repoPath, () => removeWorktree(repoAt(repoPath), request)),
    'worktree.dropUnchanged': async ({ repoPath, ...request }) => ({
      keptBecause: await worktreeLock.run(repoPath, () => dropUnchanged(repoAt(repoPath), request, untouched)),
    }),
    'worktree.planTidy': ({ repoPath }) => planTidy(repoAt(repoPath)),
    'worktree.tidy': ({ repoPath, ...request }) =>
      tidyWorktrees(repoAt(repoPath), request, (work) => worktreeLock.run(repoPath, work)),
    'branches.list': ({ repoPath }) => listBranches(machine, repoPath),
  };
}
