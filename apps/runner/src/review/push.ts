import { randomUUID } from 'node:crypto';
import { Failure, type PushChanges, type Pushed, type Unpushed } from '@farhand/protocol';
import { fetchBase } from '../git/base-branch.ts';
import { type Git, GitRefusal, WRITE_LIMIT_MS } from '../git/git.ts';
import { positionOf, requireUnmoved } from '../git/position.ts';
import { underWayIn } from '../git/under-way.ts';
import { whyNotForced } from './push-force.ts';
import { commitsFromBase } from './push-from-base.ts';
import { keepLink, keptLink, linkIn } from './push-link.ts';
import { explainRefusedPush } from './push-refusal.ts';

type Push = NonNullable<PushChanges['shown']>;

const trackingRef = (remote: string, branch: string): string => `refs/remotes/${remote}/${branch}`;

/** In the order that git itself would choose. */
export async function remoteFor(git: Git, branch: string): Promise<string | undefined> {
  const remotes = (await git.text(['remote'])).split('\n').filter(Boolean);
  if (remotes.length <= 1) return remotes[0];
  const settings = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const preferred = await Promise.all(settings.map((setting) => git.find('config', '--get', setting)));
  return [...preferred, 'origin'].find((name) => name && remotes.includes(name));
}

/** From what the checkout already knows. The remote is not asked. */
export async function unpushed(home: string, git: Git, branch: string, head: string): Promise<Unpushed | undefined> {
  const remote = await remoteFor(git, branch);
  if (!remote) return undefined;
  const [theirs, link, fromBase] = await Promise.all([
    git.commitOf(trackingRef(remote, branch)),
    keptLink(git, branch, remote),
    commitsFromBase(home, git, { branch, head, remote }),
  ]);
  if (!theirs) {
    const ahead = await git.text(['rev-list', '--count', head, '--not', `--remotes=${remote}`, '--']);
    return { remote, ahead: Number(ahead), isNew: true, fromBase };
  }
  const counts = await git.text(['rev-list', '--count', '--left-right', `${head}...${theirs}`, '--']);
  const [ahead = 0, behind = 0] = counts.split('\t').map(Number);
  if (behind === 0) return { remote, ahead, isNew: false, link, fromBase };
  const lease = (await whyNotForced(home, git, branch, theirs)) ? undefined : theirs;
  return { remote, ahead, isNew: false, link, fromBase, behind, theirs, lease };
}

export async function whyNoBranch(git: Git): Promise<string> {
  return (await underWayIn(git)) === 'rebase'
    ? 'A rebase is under way. Finish it with `git rebase --continue`, or give it up with `git rebase --abort`.'
    : 'The checkout is on no branch. Make one with `git switch -c NAME`.';
}

/** What a push would send, and where. It fails if that is not what was `shown`. */
export async function requirePush(git: Git, shown: Push | undefined): Promise<Push> {
  const { branch, head } = await positionOf(git);
  if (shown) requireUnmoved(shown, { branch, head }, 'Nothing was pushed.');
  if (!branch) throw new Failure('conflict', await whyNoBranch(git));
  if (!head) throw new Failure('conflict', 'There is no commit to push. Commit first.');
  const remote = await remoteFor(git, branch);
  if (!remote)
    throw new Failure('conflict', 'The checkout has no remote to push to. Add one with `git remote add origin URL`.');
  if (shown && shown.remote !== remote)
    throw new Failure(
      'conflict',
      `Nothing was pushed. ${branch} now pushes to ${remote}, not ${shown.remote}. Look at the changes again.`,
    );
  return { head, branch, remote };
}

/** Git itself records a push only where the remote's fetch setting covers the branch, which a shallow clone's does not. */
async function notePush(git: Git, { head, branch, remote }: Push, before: string | undefined): Promise<void> {
  await git.find('update-ref', trackingRef(remote, branch), head, before ?? '');
  if (await git.find('config', '--get', `branch.${branch}.merge`)) return;
  await git.run(['config', `branch.${branch}.remote`, remote]);
  await git.run(['config', `branch.${branch}.merge`, `refs/heads/${branch}`]);
}

/** Learns where the remote's branch is now, so that the push which was refused is not offered again. */
async function catchUp(git: Git, { branch, remote }: Push, commit: string | undefined): Promise<void> {
  const { notFetched } = await fetchBase(git, { name: branch, upstream: { remote, branch, commit } });
  if (commit && notFetched?.includes("couldn't find remote ref"))
    await git.find('update-ref', '-d', trackingRef(remote, branch), commit);
}

/**
 * Pushes the current branch to its own name, so that one which tracks `main` never lands there.
 * Both sides are spelt out, since the configuration could otherwise force the push or add other branches.
 */
export async function pushBranch(
  home: string,
  git: Git,
  { shown, lease }: PushChanges,
): Promise<Pushed & { pushId?: string }> {
  if (lease && !shown) throw new Failure('invalid_request', 'A forced push needs `shown` as well as `lease`.');
  const push = await requirePush(git, shown);
  const { head, branch, remote } = push;
  const theirs = await git.commitOf(trackingRef(remote, branch));
  // A repeat finds the remote where it wanted it, and needs no force.
  const forces = lease !== undefined && theirs !== head;
  if (forces) {
    const moved = `${remote}/${branch} has changed since it was shown. Look at the changes again.`;
    const reason = lease === theirs ? await whyNotForced(home, git, branch, lease) : moved;
    if (reason) throw new Failure('conflict', `Nothing was pushed. ${reason}`);
  }
  const force = forces ? [`--force-with-lease=refs/heads/${branch}:${lease}`] : [];
  // The commit is named by its id, so that one which is made meanwhile is not pushed.
  const refspec = `${head}:refs/heads/${branch}`;
  const printed = await git
    .script('exec git "$@" 2>&1', ['push', '--porcelain', ...force, '--', remote, refspec], { limitMs: WRITE_LIMIT_MS })
    .then(String, async (error: unknown) => {
      if (!(error instanceof GitRefusal)) throw error;
      if (error.message.includes('[rejected]')) await catchUp(git, push, theirs);
      throw await explainRefusedPush(git, push, error);
    });
  await notePush(git, push, theirs);
  const link = linkIn(printed);
  if (link) await keepLink(git, branch, remote, link);
  const changed = [' ', '+', '*'].some((flag) => `\n${printed}`.includes(`\n${flag}\t${refspec}\t`));
  // Some forges print the link only when the branch is new.
  return {
    remote,
    branch,
    commit: head,
    link: link ?? (await keptLink(git, branch, remote)),
    pushId: changed ? randomUUID() : undefined,
  };
}
