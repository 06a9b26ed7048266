import { type BaseBranch, baseOrDefault } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';

/** The base that a worktree was started from, while that exists. For any other folder, the repo's default branch. */
export function baseOf(home: string, git: Git): Promise<BaseBranch | undefined> {
  return baseOrDefault(git, worktreeAround(home, git.folder)?.base);
}
