import { Failure, type PushChanges, type Pushed, type Unpushed } from '@farhand/protocol';
import { explainRefusal, type Git, WRITE_LIMIT_MS } from '../git/git.ts';
import { positionOf, requireUnmoved } from '../git/position.ts';

/** In the order that git itself would choose. */
async function remoteFor(git: Git, branch: string): Promise<string | undefined> {
  const remotes = (await git.text(['remote'])).split('\n').filter(Boolean);
  if (remotes.length <= 1) return remotes[0];
  const settings = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const preferred = await Promise.all(settings.map((setting) => git.find('config', '--get', setting)));
  return [...preferred, 'origin'].find((name) => name && remotes.includes(name));
}

/** From what the checkout already knows. The remote is not asked. */
export async function unpushed(git: Git, branch: string, head: string): Promise<Unpushed | undefined> {
  const remote = await remoteFor(git, branch);
  if (!remote) return undefined;
  const theirs = await git.commitOf(`refs/remotes/${remote}/${branch}`);
  const ahead = await git.text(['rev-list', '--count', head, '--not', theirs ?? `--remotes=${remote}`, '--']);
  return { remote, ahead: Number(ahead), isNew: !theirs };
}

/**
 * Pushes the current branch to its own name, so that one which tracks `main` never lands there.
 * Both sides are spelt out, since the configuration could otherwise force the push or add other branches.
 */
export async function pushBranch(git: Git, { shown }: PushChanges): Promise<Pushed> {
  const { branch, head: commit } = await positionOf(git);
  if (shown) requireUnmoved(shown, { branch, head: commit }, 'Nothing was pushed.');
  if (!branch) throw new Failure('conflict', 'The checkout is on no branch. Make one with `git switch -c NAME`.');
  if (!commit) throw new Failure('conflict', 'There is no commit to push. Commit first.');
  const remote = await remoteFor(git, branch);
  if (!remote)
    throw new Failure('conflict', 'The checkout has no remote to push to. Add one with `git remote add origin URL`.');
  if (shown && shown.remote !== remote)
    throw new Failure(
      'conflict',
      `Nothing was pushed. ${branch} now pushes to ${remote}, not ${shown.remote}. Look at the changes again.`,
    );
  // The commit is named by its id, so that one which is made meanwhile is not pushed.
  await git
    .run(['push', '--', remote, `${commit}:refs/heads/${branch}`], { limitMs: WRITE_LIMIT_MS })
    .catch(explainRefusal(`${branch} was not pushed. Farhand never forces a push or asks for a password.`));
  if (!(await git.find('config', '--get', `branch.${branch}.merge`))) {
    await git.run(['config', `branch.${branch}.remote`, remote]);
    await git.run(['config', `branch.${branch}.merge`, `refs/heads/${branch}`]);
  }
  return { remote, branch, commit };
}
