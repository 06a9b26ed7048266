import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { DropUnchanged } from '@farhand/protocol';
import { deleteWorktree } from './remove-worktree.ts';
import { gitAtTop, worktreeGit } from './worktree-git.ts';
import { findWorktree } from './worktree-records.ts';
import { describeWorktree, type RepoInUse } from './worktrees.ts';

/** Removes a worktree that is as it was made, with its empty branch. Returns why it was kept, or null. */
export async function dropUnchanged(
  repo: RepoInUse,
  { branch, commit, dryRun }: DropUnchanged,
): Promise<string | null> {
  const { machine, repoPath } = repo;
  const record = findWorktree(machine.home, repoPath, branch);
  if (!record) return null;
  const git = worktreeGit(repoPath, machine.env);
  const hasMoved = async (): Promise<boolean> => ((await git.commitOf(`refs/heads/${branch}`)) ?? commit) !== commit;
  if (await hasMoved()) return 'It has commits of its own.';

  if (existsSync(record.path)) {
    if ((await gitAtTop(record.path, machine.env).commitOf('HEAD')) !== commit) return 'It has commits of its own.';
    const worktree = await describeWorktree(repo, record);
    if (worktree.unsaved) return `It has ${worktree.unsaved}.`;
    if (dryRun) return null;
    if (worktree.inUse) return 'A session is running in it.';
    await deleteWorktree(machine, { ...record, emptyAt: commit }, { id: randomUUID(), worktree });
  }
  // Git refuses if the branch is checked out elsewhere, and it then stays.
  if (!dryRun && !(await hasMoved())) await git.find('branch', '--delete', '--force', branch);
  return null;
}
