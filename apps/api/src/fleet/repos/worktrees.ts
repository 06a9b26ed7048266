import { auditLog } from '@farhand/db';
import {
  type Branches,
  Failure,
  maskAll,
  type Removal,
  type RemoveWorktree,
  type Tidied,
  type TidyPlan,
  type TidyWorktrees,
  type Worktree,
} from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import { audit, auditAlone } from '../../identity/audit.ts';
import type { AsMember } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { getRepo, requireDrivable, type VisibleRepo } from './find.ts';

/** Git reads, or deletes, every file of a worktree. */
const DEADLINE_MS = 50_000;

export async function reachableRepo(ctx: AsMember<Fleet>, id: string): Promise<VisibleRepo> {
  const repo = requireDrivable(ctx, await getRepo(ctx, id));
  await requireOnline(ctx, repo.runnerId);
  return repo;
}

/** Only the machine's owner gets the names of its branches and files as they are. */
function asSeenBy<Value>({ userId }: AsMember<Fleet>, { runner }: VisibleRepo, value: Value): Value {
  return runner.ownerId === userId ? value : maskAll(value);
}

export async function listBranches(ctx: AsMember<Fleet>, repoId: string): Promise<Branches> {
  const repo = await reachableRepo(ctx, repoId);
  return asSeenBy(ctx, repo, await ctx.links.ask(repo.runnerId, 'branches.list', { repoPath: repo.path }, DEADLINE_MS));
}

export async function listWorktrees(ctx: AsMember<Fleet>, repoId: string): Promise<Worktree[]> {
  const repo = await reachableRepo(ctx, repoId);
  const { items } = await ctx.links.ask(repo.runnerId, 'worktree.list', { repoPath: repo.path }, DEADLINE_MS);
  return asSeenBy(ctx, repo, items);
}

/** Each is audited once, however often its request is repeated. */
function auditRemovals(ctx: AsMember<Fleet>, repo: VisibleRepo, removals: Removal[]): Promise<void> {
  return transact(ctx, async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${`worktree.removed ${repo.id}`}, 0))`);
    for (const { id, worktree } of removals) {
      const which = { worktree: worktree.name, request: id };
      const isSame = sql`${auditLog.detail} @> ${JSON.stringify(maskAll(which))}::jsonb`;
      const entry = and(eq(auditLog.targetId, repo.id), eq(auditLog.action, 'worktree.removed'), isSame);
      if (await tx.$count(auditLog, entry)) continue;
      const detail = { repo: repo.name, ...which, discarded: worktree.unsaved ?? 'nothing' };
      await audit(tx, ctx, 'worktree.removed', repo.id, detail);
    }
  });
}

/** A removal that the runner has not answered for may yet be done, so it is audited too. */
function auditIfUnconfirmed(
  ctx: AsMember<Fleet>,
  repo: VisibleRepo,
  worktree: string,
): (error: unknown) => Promise<never> {
  return async (error) => {
    if (error instanceof Failure && error.code === 'runner_offline')
      await auditAlone(ctx, 'worktree.removed', repo.id, { repo: repo.name, worktree, outcome: 'unconfirmed' });
    throw error;
  };
}

export async function removeWorktree(ctx: AsMember<Fleet>, repoId: string, request: RemoveWorktree): Promise<Worktree> {
  const repo = await reachableRepo(ctx, repoId);
  const removal = await ctx.links
    .ask(repo.runnerId, 'worktree.remove', { repoPath: repo.path, ...request }, DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, repo, request.name));
  await auditRemovals(ctx, repo, [removal]);
  return asSeenBy(ctx, repo, removal.worktree);
}

export async function planTidy(ctx: AsMember<Fleet>, repoId: string): Promise<TidyPlan> {
  const repo = await reachableRepo(ctx, repoId);
  return asSeenBy(
    ctx,
    repo,
    await ctx.links.ask(repo.runnerId, 'worktree.planTidy', { repoPath: repo.path }, DEADLINE_MS),
  );
}

export async function tidyWorktrees(ctx: AsMember<Fleet>, repoId: string, request: TidyWorktrees): Promise<Tidied> {
  const repo = await reachableRepo(ctx, repoId);
  const tidied = await ctx.links
    .ask(repo.runnerId, 'worktree.tidy', { repoPath: repo.path, ...request }, DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, repo, request.worktrees.map(({ name }) => name).join(', ')));
  await auditRemovals(
    ctx,
    repo,
    tidied.removed.map((worktree) => ({ id: request.id, worktree })),
  );
  return asSeenBy(ctx, repo, tidied);
}
