import { basename } from 'node:path';
import { type Branches, Failure, MAX_LISTED_BRANCHES } from '@farhand/protocol';
import { type BaseBranch, defaultBranch, fetchBase, findBase, mainRemote } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { workingBranch } from '../git/under-way.ts';
import { checkoutsOf } from '../git/worktree-list.ts';
import type { Machine } from '../state/machine.ts';
import { type FetchBudget, learnDefaultBranch } from './ask-remote.ts';
import { requireRepo } from './repos.ts';
import { linesOf, prefixOf, worktreeGit } from './worktree-git.ts';
import { worktreesOf } from './worktree-records.ts';

type Fetched = Awaited<ReturnType<typeof fetchBase>>;

/** A branch that a person named. `isRemote` if they wrote its remote before it. */
export type NamedBranch = Fetched & { isRemote: boolean };

const fetches = new Map<string, Promise<Fetched>>();

/** Callers share a fetch that is under way, since of two at once, one fails to lock the ref. */
export function fetchShared(git: Git, base: BaseBranch, limitMs?: number): Promise<Fetched> {
  const key = [git.folder, base.upstream?.remote, base.name].join('\0');
  const fetching = fetches.get(key) ?? fetchBase(git, base, limitMs).finally(() => fetches.delete(key));
  fetches.set(key, fetching);
  return fetching;
}

/** The names of the refs under a prefix, latest commit first. */
export async function refsUnder(git: Git, prefix: string): Promise<string[]> {
  const refs = linesOf(await git.text(['for-each-ref', '--sort=-committerdate', '--format=%(refname)', prefix]));
  return refs.map((ref) => ref.slice(prefix.length)).filter((name) => name !== 'HEAD');
}

/** The name itself, or else the only one that differs from it in letter case alone. */
function spelling(names: string[], typed: string): string | undefined {
  if (names.includes(typed)) return typed;
  const alike = new Set(names.filter((name) => name.toLowerCase() === typed.toLowerCase()));
  return alike.size === 1 ? [...alike][0] : undefined;
}

/** Finds `main`, `origin/main` or `refs/heads/main`, and fetches it. One that was pushed since the last fetch is found too. */
export async function fetchNamedBranch(git: Git, typed: string, budget: FetchBudget = {}): Promise<NamedBranch> {
  const [locals, remotes] = await Promise.all([refsUnder(git, 'refs/heads/'), git.text(['remote']).then(linesOf)]);
  const short = locals.includes(typed) ? typed : typed.replace(/^(refs\/heads|(refs\/)?remotes)\//, '');
  const hasPrefix = (remote: string): boolean => short.toLowerCase().startsWith(`${remote.toLowerCase()}/`);
  const named = locals.includes(short) ? undefined : remotes.find(hasPrefix);
  const remote = named ?? (await mainRemote(git));
  const rest = named ? short.slice(named.length + 1) : short;
  const theirs = remote ? await refsUnder(git, `refs/remotes/${remote}/`) : [];
  const name = spelling(named ? theirs : [...locals, ...theirs], rest) ?? rest;

  const known = await findBase(git, name);
  const upstream = (!named && known?.upstream) || (remote ? { remote, branch: name } : undefined);
  const tip = async (): Promise<string | undefined> =>
    upstream && git.commitOf(`refs/remotes/${upstream.remote}/${name}`);
  const wanted = { name, local: known?.local, upstream: upstream && { ...upstream, commit: await tip() } };
  const isUnreachable = budget.unreachable !== undefined && upstream?.remote === remote;
  const notFetched =
    (isUnreachable && budget.unreachable) || (await fetchShared(git, wanted, budget.limitMs)).notFetched;
  const base = { ...wanted, upstream: upstream && { ...upstream, commit: await tip() } };
  if (base.upstream?.commit || (base.local && !named)) return { base, notFetched, isRemote: named !== undefined };

  const where = named ?? (remote && !notFetched ? `${git.folder} or on ${remote}` : git.folder);
  const unasked = notFetched ? ` ${remote} could not be asked: ${notFetched}` : ' Check its name.';
  throw new Failure('invalid_request', `There is no branch ${rest} in ${where}.${unasked}`);
}

/** What a new worktree starts from, unless a base is chosen. With no default branch, what is checked out is a guess. */
export async function defaultBase(git: Git): Promise<{ name?: string; isGuess: boolean; budget: FetchBudget }> {
  const budget = await learnDefaultBranch(git);
  const known = await defaultBranch(git);
  const name = known ?? (await workingBranch(git));
  return { name: name && (await findBase(git, name))?.name, isGuess: !known, budget };
}

export async function listBranches({ home, env }: Machine, repoPath: string): Promise<Branches> {
  const git = worktreeGit(requireRepo(home, repoPath).path, env);
  await prefixOf(git);
  const remote = await mainRemote(git);
  const places = ['refs/heads/', ...(remote ? [`refs/remotes/${remote}/`] : [])];
  const base = await defaultBase(git);
  const [output, current, checkouts] = await Promise.all([
    git.text(['for-each-ref', '--sort=-committerdate', '--format=%(refname)', ...places]),
    workingBranch(git),
    checkoutsOf(git),
  ]);
  const refs = new Set(linesOf(output));
  const names = new Set([...refs].map((ref) => ref.slice(places.find((place) => ref.startsWith(place))?.length)));
  names.delete('HEAD');
  const ours = new Set(worktreesOf(home, repoPath).map(({ path }) => path));
  const items = [...names].slice(0, MAX_LISTED_BRANCHES).map((name) => {
    const holder = checkouts.find(({ path, branch }) => branch === name && ours.has(path));
    return { name, local: refs.has(`refs/heads/${name}`), worktree: holder ? basename(holder.path) : null };
  });
  return {
    default: base.name ?? null,
    defaultIsGuess: base.isGuess || undefined,
    current: current ?? null,
    items,
    truncated: names.size > items.length,
  };
}
