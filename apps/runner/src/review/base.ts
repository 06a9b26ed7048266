import { type BaseBranch, defaultBranch, findBase } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';

/** The base that a worktree was started from, while that exists. For any other folder, the repo's default branch. */
export async function baseOf(home: string, git: Git): Promise<BaseBranch | undefined> {
  const chosen = worktreeAround(home, git.folder)?.base;
  const found = chosen && (await findBase(git, chosen));
  if (found) return found;
  const name = await defaultBranch(git);
  return name ? findBase(git, name) : undefined;
}
