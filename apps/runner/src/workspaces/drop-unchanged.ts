import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { DropUnchanged } from '@farhand/protocol';
import type { Machine } from '../state/machine.ts';
import { deleteWorktree } from './remove-worktree.ts';
import { unsavedWork } from './unsaved-work.ts';
import { gitAtTop, worktreeGit } from './worktree-git.ts';
import { findWorktree, type WorktreeRecord } from './worktree-records.ts';
import { describeWorktree, type RepoInUse } from './worktrees.ts';

/** In words, the uncommitted work in a worktree that is from after `since`. */
export async function workSince(
  { env }: Machine,
  { path, repoPath }: WorktreeRecord,
  since: number,
): Promise<string | null> {
  const top = await worktreeGit(repoPath, env).find('rev-parse', '--show-toplevel');
  return unsavedWork(gitAtTop(path, env), worktreeGit(top ?? repoPath, env), { since });
}

/**
 * Removes a worktree that holds no work, with its empty branch. Returns why it was kept, or null.
 * `untouchedUntil` gives the time up to which only the setup and checks wrote in a folder.
 */
export async function dropUnchanged(
  repo: RepoInUse,
  { branch, dryRun }: DropUnchanged,
  untouchedUntil: (path: string) => number,
): Promise<string | null> {
  const { machine, repoPath } = repo;
  const record = findWorktree(machine.home, repoPath, branch);
  if (!record) return null;
  const commit = record.firstCommit;
  if (!commit) return 'Its first commit is not known.';
  const git = worktreeGit(repoPath, machine.env);
  const hasMoved = async (): Promise<boolean> => ((await git.commitOf(`refs/heads/${branch}`)) ?? commit) !== commit;
  if (await hasMoved()) return 'It has commits of its own.';

  if (existsSync(record.path)) {
    if ((await gitAtTop(record.path, machine.env).commitOf('HEAD')) !== commit) return 'It has commits of its own.';
    const worktree = dryRun ? undefined : await describeWorktree(repo, record);
    const work = await workSince(machine, record, untouchedUntil(record.path));
    if (work) return `It has ${work}.`;
    if (!worktree) return null;
    if (worktree.inUse) return 'A session is running in it.';
    await deleteWorktree(machine, { ...record, emptyAt: commit }, { id: randomUUID(), worktree });
  }
  // Git refuses if the branch is checked out elsewhere, and it then stays.
  if (!dryRun && !(await hasMoved())) await git.find('branch', '--delete', '--force', branch);
  return null;
}
