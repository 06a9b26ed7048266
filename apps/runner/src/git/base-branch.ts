import { Failure } from '@farhand/protocol';
import { FETCH } from './fetch.ts';
import type { Git } from './git.ts';
import { withoutSecretsOf } from './remote-secrets.ts';

/** A slower fetch is given up, and what the checkout already knows is used. */
export const QUICK_FETCH_MS = 5000;

/** A branch that work starts from and lands on. It may be on this machine, on a remote, or both. */
export interface BaseBranch {
  name: string;
  /** The commit of the local branch. */
  local?: string;
  /** The remote's branch that it follows, and its commit as of the last fetch. */
  upstream?: { remote: string; branch: string; commit?: string };
}

/** `origin`, or else the first remote. */
export async function mainRemote(git: Git): Promise<string | undefined> {
  const remotes = (await git.text(['remote'])).split('\n').filter(Boolean);
  return remotes.includes('origin') ? 'origin' : remotes[0];
}

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git.find('merge-base', '--is-ancestor', older, newer)) !== undefined;
}

/** Undefined if neither the checkout nor its remote is known to have that branch. */
export async function findBase(git: Git, name: string): Promise<BaseBranch | undefined> {
  const [local, followed, merge] = await Promise.all([
    git.commitOf(`refs/heads/${name}`),
    git.find('config', '--get', `branch.${name}.remote`),
    git.find('config', '--get', `branch.${name}.merge`),
  ]);
  // A branch that was made from `origin/main` follows that, and is still another branch.
  const remote = (followed !== '.' && merge === `refs/heads/${name}` && followed) || (await mainRemote(git));
  const commit = remote && (await git.commitOf(`refs/remotes/${remote}/${name}`));
  if (!local && !commit) return undefined;
  return { name, local, upstream: remote ? { remote, branch: name, commit } : undefined };
}

/** What the remote calls its default, or else a branch with one of the usual names. */
export async function defaultBranch(git: Git): Promise<string | undefined> {
  const remote = await mainRemote(git);
  const [remoteHead, configured] = await Promise.all([
    remote && git.find('symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`),
    git.find('config', '--get', 'init.defaultBranch'),
  ]);
  const names = [remoteHead?.slice(`refs/remotes/${remote}/`.length), configured, 'main', 'master', 'trunk', 'develop'];
  for (const name of names) if (name && (await findBase(git, name))) return name;
  return undefined;
}

/** The `chosen` branch while it exists, and otherwise the default one. */
export async function baseOrDefault(git: Git, chosen: string | undefined): Promise<BaseBranch | undefined> {
  const found = chosen && (await findBase(git, chosen));
  if (found) return found;
  const name = await defaultBranch(git);
  return name ? findBase(git, name) : undefined;
}

/** Updates the remote-tracking branch and nothing else. If that fails, `notFetched` says why. */
export async function fetchBase(
  git: Git,
  base: BaseBranch,
  limitMs: number = QUICK_FETCH_MS,
): Promise<{ base: BaseBranch; notFetched: string | null }> {
  if (!base.upstream) return { base, notFetched: null };
  const { remote, branch, commit } = base.upstream;
  const refspec = `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`;
  try {
    await git.run([...FETCH, '--quiet', '--', remote, refspec], { limitMs, env: { LC_ALL: 'C' } });
    return { base: (await findBase(git, base.name)) ?? base, notFetched: null };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const wasNeverPushed = !commit && error.message.includes("couldn't find remote ref");
    return { base, notFetched: wasNeverPushed ? null : await withoutSecretsOf(git, remote, error.message) };
  }
}

/** The commits that the base stands for: one, unless the local branch and the remote's have parted. The remote's is first. */
export async function tipsOf(git: Git, { local, upstream }: BaseBranch): Promise<string[]> {
  const theirs = upstream?.commit;
  if (!local || !theirs) return [local ?? theirs ?? []].flat();
  if (await isAncestor(git, theirs, local)) return [local];
  return (await isAncestor(git, local, theirs)) ? [theirs] : [theirs, local];
}
