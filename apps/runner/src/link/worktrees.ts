import type { Handlers, WORKTREE_METHODS } from '@farhand/protocol';
import type { SessionRegistry } from '../sessions/registry.ts';
import { listBranches } from '../workspaces/branches.ts';
import { dropUnchanged } from '../workspaces/drop-unchanged.ts';
import { planWorktree } from '../workspaces/plan-worktree.ts';
import { removeWorktree } from '../workspaces/remove-worktree.ts';
import { planTidy, tidyWorktrees } from '../workspaces/tidy.ts';
import { listWorktrees, type RepoInUse } from '../workspaces/worktrees.ts';

export function worktreeHandlers(registry: SessionRegistry): Handlers<typeof WORKTREE_METHODS> {
  const { machine, worktreeLock } = registry;
  const repoAt = (repoPath: string): RepoInUse => ({ machine, repoPath, busyFolders: () => registry.busyFolders() });
  return {
    'worktree.plan': ({ repoPath, wanted }) => planWorktree(machine, repoPath, wanted),
    'worktree.list': async ({ repoPath }) => ({ items: await listWorktrees(repoAt(repoPath)) }),
    'worktree.remove': ({ repoPath, ...request }) =>
      worktreeLock.run(repoPath, () => removeWorktree(repoAt(repoPath), request)),
    'worktree.dropUnchanged': async ({ repoPath, ...request }) => ({
      keptBecause: await worktreeLock.run(repoPath, () => dropUnchanged(repoAt(repoPath), request)),
    }),
    'worktree.planTidy': ({ repoPath }) => planTidy(repoAt(repoPath)),
    'worktree.tidy': ({ repoPath, ...request }) =>
      tidyWorktrees(repoAt(repoPath), request, (work) => worktreeLock.run(repoPath, work)),
    'branches.list': ({ repoPath }) => listBranches(machine, repoPath),
  };
}
