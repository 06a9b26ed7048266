import type { Branches, Removal, RemoveWorktree, Tidied, TidyPlan, TidyWorktrees, Worktree } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { AsMember } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { auditIfUnconfirmed, auditOnce, type Write } from './audit-write.ts';
import { getRepo, requireDrivable, type VisibleRepo } from './find.ts';

/** Git reads, or deletes, every file of a worktree. */
const DEADLINE_MS = 50_000;

export async function reachableRepo(ctx: AsMember<Fleet>, id: string): Promise<VisibleRepo> {
  const repo = requireDrivable(ctx, await getRepo(ctx, id));
  await requireOnline(ctx, repo.runnerId);
  return repo;
}

export async function listBranches(ctx: AsMember<Fleet>, repoId: string): Promise<Branches> {
  const repo = await reachableRepo(ctx, repoId);
  return asSeenBy(
    ctx,
    repo.runner,
    await ctx.links.ask(repo.runnerId, 'branches.list', { repoPath: repo.path }, DEADLINE_MS),
  );
}

export async function listWorktrees(ctx: AsMember<Fleet>, repoId: string): Promise<Worktree[]> {
  const repo = await reachableRepo(ctx, repoId);
  const { items } = await ctx.links.ask(repo.runnerId, 'worktree.list', { repoPath: repo.path }, DEADLINE_MS);
  return asSeenBy(ctx, repo.runner, items);
}

function removalOf(repo: VisibleRepo, worktree: string, requestId: string | undefined): Write {
  return { action: 'worktree.removed', targetId: repo.id, detail: { worktree, ...(requestId && { requestId }) } };
}

function auditRemovals(ctx: AsMember<Fleet>, repo: VisibleRepo, removals: Removal[]): Promise<void> {
  return transact(ctx, async (tx) => {
    for (const { id, worktree } of removals) {
      const more = { repo: repo.name, discarded: worktree.unsaved ?? 'nothing' };
      await auditOnce(tx, ctx, removalOf(repo, worktree.name, id), more);
    }
  });
}

export async function removeWorktree(ctx: AsMember<Fleet>, repoId: string, request: RemoveWorktree): Promise<Worktree> {
  const repo = await reachableRepo(ctx, repoId);
  const removal = await ctx.links
    .ask(repo.runnerId, 'worktree.remove', { repoPath: repo.path, ...request }, DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, removalOf(repo, request.name, request.id)));
  await auditRemovals(ctx, repo, [removal]);
  return asSeenBy(ctx, repo.runner, removal.worktree);
}

export async function planTidy(ctx: AsMember<Fleet>, repoId: string): Promise<TidyPlan> {
  const repo = await reachableRepo(ctx, repoId);
  const plan = await ctx.links.ask(repo.runnerId, 'worktree.planTidy', { repoPath: repo.path }, DEADLINE_MS);
  return asSeenBy(ctx, repo.runner, plan);
}

export async function tidyWorktrees(ctx: AsMember<Fleet>, repoId: string, request: TidyWorktrees): Promise<Tidied> {
  const repo = await reachableRepo(ctx, repoId);
  const names = request.worktrees.map(({ name }) => name).join(', ');
  const tidied = await ctx.links
    .ask(repo.runnerId, 'worktree.tidy', { repoPath: repo.path, ...request }, DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, removalOf(repo, names, request.id)));
  await auditRemovals(
    ctx,
    repo,
    tidied.removed.map((worktree) => ({ id: request.id, worktree })),
  );
  return asSeenBy(ctx, repo.runner, tidied);
}
