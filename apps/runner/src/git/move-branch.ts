import { existsSync } from 'node:fs';
import { FETCH, FROM_DISK } from './fetch.ts';
import { type Git, WRITE_LIMIT_MS } from './git.ts';
import { checkoutsOf } from './worktree-list.ts';

/** The folder that has this branch checked out, if one has. */
export async function checkoutOf(git: Git, branch: string): Promise<string | undefined> {
  const folder = (await checkoutsOf(git)).find((checkout) => checkout.branch === branch)?.path;
  return folder && existsSync(folder) ? folder : undefined;
}

/**
 * One process, which finishes even if the daemon dies. Its output is held back until the end, since writing to a daemon
 * that has gone would kill it. Git refuses, and changes nothing, where uncommitted work or an ignored file is in the way.
 */
const FAST_FORWARD = String.raw`
branch=$1 commit=$2
[ "$(git branch --show-current)" = "$branch" ] || { echo "HEAD has just moved." >&2; exit 1; }
said=$(git merge --ff-only --no-squash --quiet --no-autostash --no-overwrite-ignore --no-verify-signatures "$commit" 2>&1) ||
  { printf '%s\n' "$said" >&2; exit 1; }
`;

/** Moves a checkout and its files forward to `commit`. `branch` is what it must be on, and null a detached HEAD. */
export async function fastForwardCheckout(
  git: Git,
  branch: string | null,
  commit: string,
  reason: string,
): Promise<void> {
  await git.script(FAST_FORWARD, [branch ?? '', commit], {
    env: { GIT_REFLOG_ACTION: reason },
    limitMs: WRITE_LIMIT_MS,
  });
}

/** For a branch that no folder has. Git refuses unless it is a move forward, and while a rebase holds the branch. */
export async function fastForwardBranch(git: Git, branch: string, commit: string, reason: string): Promise<void> {
  await git.run([...FROM_DISK, ...FETCH, '--no-prune', '.', `${commit}:refs/heads/${branch}`], {
    env: { GIT_REFLOG_ACTION: reason },
  });
}
