import { defaultBranch } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';

/** Shared by a team, even in a checkout that takes another branch for its default. */
const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];
const MAX_REFLOG_ENTRIES = 1000;

/** As `git push --force-if-includes` decides: the commit is in the branch's history, or was so before a rewrite. */
async function onceHad(git: Git, branch: string, commit: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const earlier = await git.text(['rev-list', '--walk-reflogs', `--max-count=${MAX_REFLOG_ENTRIES}`, ref, '--']);
  const input = [ref, ...earlier.split('\n').filter(Boolean)].map((tip) => `^${tip}\n`).join('');
  return (await git.text(['rev-list', '--max-count=1', '--stdin', commit, '--'], { input })) === '';
}

/** Why a forced push of this branch may not replace the remote's commit `theirs`. Undefined if it may. */
export async function whyNotForced(
  home: string,
  git: Git,
  branch: string,
  theirs: string,
): Promise<string | undefined> {
  const worktree = worktreeAround(home, git.folder);
  if ([worktree?.base, await defaultBranch(git), ...USUAL_DEFAULTS].includes(branch))
    return `Farhand never forces a push to a base branch such as ${branch}.`;
  // If the worktree's branch is gone, it was renamed to this one.
  if (worktree && worktree.branch !== branch && (await git.commitOf(`refs/heads/${worktree.branch}`)))
    return `Farhand forces a push only to this workspace's own branch, ${worktree.branch}.`;
  if (!(await onceHad(git, branch, theirs)))
    return `The remote has commits that ${branch} never had. Bring them in with \`git pull\` first.`;
  return undefined;
}
