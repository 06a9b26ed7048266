import { basename } from 'node:path';
import { Failure, type Tidied, type TidyPlan, type TidyWorktrees, type Worktree } from '@farhand/protocol';
import { checkoutsOf } from '../git/worktree-list.ts';
import { fetchShared } from './branches.ts';
import { deleteWorktree, pastRemovals } from './remove-worktree.ts';
import { worktreeGit } from './worktree-git.ts';
import { baseOfWorktree, describeWorktree, listWorktrees, presentWorktrees, type RepoInUse } from './worktrees.ts';

function reasonToKeep({ inUse, unsaved, merged, base }: Worktree): string | undefined {
  if (inUse) return 'A session is running in it.';
  if (unsaved) return `It has ${unsaved}.`;
  if (!base) return 'It has no base branch to be merged into.';
  return merged ? undefined : `It is not merged into ${base}.`;
}

/** Why a base could not be fetched, if one could not. */
async function fetchBases({ machine, repoPath }: RepoInUse): Promise<string | null> {
  const git = worktreeGit(repoPath, machine.env);
  const oneForEachBase = new Map(presentWorktrees(machine.home, repoPath).map((record) => [record.base, record]));
  const failures = await Promise.all(
    [...oneForEachBase.values()].map(async (record) => {
      const base = await baseOfWorktree(git, record);
      const notFetched = base && (await fetchShared(git, base)).notFetched;
      return notFetched && `${base.name} could not be fetched from ${base.upstream?.remote}. ${notFetched}`;
    }),
  );
  return failures.find(Boolean) ?? null;
}

export async function planTidy(repo: RepoInUse): Promise<TidyPlan> {
  const plan: TidyPlan = { removable: [], kept: [], notFetched: await fetchBases(repo) };
  const worktrees = await listWorktrees(repo);
  const isAnyFree = worktrees.some((worktree) => !reasonToKeep(worktree));
  const checkouts = isAnyFree ? await checkoutsOf(worktreeGit(repo.repoPath, repo.machine.env)) : [];
  for (const worktree of worktrees) {
    const isLocked = checkouts.some(({ path, locked }) => locked && path === worktree.path);
    const reason = isLocked ? 'It is locked with `git worktree lock`.' : reasonToKeep(worktree);
    if (reason) plan.kept.push({ ...worktree, reason });
    else plan.removable.push(worktree);
  }
  return plan;
}

/** Removes those that were shown and may still go. Each is judged and removed `withLock`, so that no start waits for all. */
export async function tidyWorktrees(
  repo: RepoInUse,
  { id, worktrees: shown }: TidyWorktrees,
  withLock: (work: () => Promise<void>) => Promise<void>,
): Promise<Tidied> {
  const { machine, repoPath } = repo;
  const removedWithId = (): Worktree[] =>
    pastRemovals(machine.home, repoPath).flatMap(({ removal }) => (removal.id === id ? removal.worktree : []));
  const result: Tidied = { removed: [], kept: [] };
  for (const { path } of presentWorktrees(machine.home, repoPath)) {
    await withLock(async () => {
      const record = presentWorktrees(machine.home, repoPath).find((each) => each.path === path);
      if (!record || removedWithId().some((each) => each.path === path)) return;
      const worktree = await describeWorktree(repo, record);
      const wasShown = shown.some(({ name, branch }) => name === basename(path) && branch === worktree.branch);
      const reason = reasonToKeep(worktree) ?? (wasShown ? undefined : 'It was not among those that were listed.');
      if (reason) return void result.kept.push({ ...worktree, reason });
      try {
        await deleteWorktree(machine, record, { id, worktree });
        result.removed.push(worktree);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        result.kept.push({ ...worktree, reason: error.message });
      }
    });
  }
  const byName = new Map([...removedWithId(), ...result.removed].map((worktree) => [worktree.name, worktree]));
  return { ...result, removed: [...byName.values()].sort((a, b) => a.name.localeCompare(b.name)) };
}
