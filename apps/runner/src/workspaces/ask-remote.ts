import { Failure } from '@farhand/protocol';
import { fetchBase, mainRemote, QUICK_FETCH_MS } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { withoutSecretsOf } from '../git/remote-secrets.ts';

/** What is left for a fetch after a question to the remote: the rest of the time, or why the remote did not answer. */
export type FetchBudget = { limitMs?: number; unreachable?: string };

/** A fetch that is given less than this cannot even connect. */
const LEAST_FETCH_MS = 1000;

async function listRemote(git: Git, remote: string, ref: string): Promise<string | Failure> {
  try {
    return await git.text(['ls-remote', '--symref', '--', remote, ref], { limitMs: QUICK_FETCH_MS });
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** A checkout that was not cloned lacks `origin/HEAD`. This asks the remote, and records it as a clone would have. */
export async function learnDefaultBranch(git: Git): Promise<FetchBudget> {
  const remote = await mainRemote(git);
  const remoteHead = `refs/remotes/${remote}/HEAD`;
  if (!remote || (await git.commitOf(remoteHead))) return {};
  const deadline = Date.now() + QUICK_FETCH_MS;
  const timeLeft = (): number => Math.max(deadline - Date.now(), LEAST_FETCH_MS);
  const listed = await listRemote(git, remote, 'HEAD');
  if (listed instanceof Failure) return { unreachable: await withoutSecretsOf(git, remote, listed.message) };
  const name = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listed)?.[1];
  if (name) {
    const tracking = `refs/remotes/${remote}/${name}`;
    if (!(await git.commitOf(tracking))) await fetchBase(git, { name, upstream: { remote, branch: name } }, timeLeft());
    if (await git.commitOf(tracking)) await git.find('symbolic-ref', remoteHead, tracking);
  }
  return { limitMs: timeLeft() };
}

/** The main remote, if it has this branch. If it does not answer, the last fetch decides. */
export async function remoteWithBranch(git: Git, branch: string): Promise<string | undefined> {
  const remote = await mainRemote(git);
  if (!remote) return undefined;
  const ref = `refs/heads/${branch}`;
  const listed = await listRemote(git, remote, ref);
  const hasIt =
    listed instanceof Failure
      ? await git.commitOf(`refs/remotes/${remote}/${branch}`)
      : listed.split('\n').some((line) => line.endsWith(`\t${ref}`));
  return hasIt ? remote : undefined;
}
