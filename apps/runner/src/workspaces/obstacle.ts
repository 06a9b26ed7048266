import { GitRefusal } from '../git/git.ts';
import type { Machine } from '../state/machine.ts';
import { requireRepo } from './repos.ts';
import { worktreeGit } from './worktree-git.ts';

/** Why a repo can have no worktree, as the start of a sentence. Null if it can, or if git does not say. */
export async function worktreeObstacle({ home, env }: Machine, repoPath: string): Promise<string | null> {
  const git = worktreeGit(requireRepo(home, repoPath).path, env);
  try {
    const folder = (await git.text(['rev-parse', '--show-prefix'])) ? ['.'] : [];
    const commit = await git.text(['rev-list', '--max-count=1', '--all', '--', ...folder]);
    return commit ? null : `${git.folder} has no commits yet`;
  } catch (error) {
    if (!(error instanceof GitRefusal)) throw error;
    return error.message.includes('not a git repository') ? `${git.folder} is not a git checkout` : null;
  }
}
