import {
  asks,
  type FiringRow,
  firings,
  repos,
  runners,
  type ScheduleRow,
  type SessionRow,
  sessions,
} from '@farhand/db';
import { Failure, TaskKind, type WorktreeFate } from '@farhand/protocol';
import { and, eq, inArray, not, sql } from 'drizzle-orm';
import { audit } from '../../identity/audit.ts';
import { attempt } from '../../platform/attempt.ts';
import { wakeJob } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { hasHiddenWork, isTakenUp, stopFinishedSessions } from './finished-sessions.ts';
import { changeFiring } from './store.ts';
import { isOpen, SCHEDULE_TIMER } from './wake.ts';

/** Git reads, or deletes, every file of a worktree. */
const DEADLINE_MS = 50_000;
/** A session that is at work is looked at this often while it was active recently, and after that by the sweep. */
const [LOOK_AGAIN_MS, RECENT_MS] = [3000, 60_000];

type Cleaned = { fate: WorktreeFate; keptBecause?: string };

type Place = { runnerId: string; path: string };

/** Asks the machine to remove a worktree if that holds no work. Returns why it was not, if so. */
export async function dropWorktree(
  ctx: OrgContext,
  repo: Place,
  branch: string,
  dryRun = false,
): Promise<string | null> {
  const params = { repoPath: repo.path, branch, dryRun };
  return (await ctx.links.ask(repo.runnerId, 'worktree.dropUnchanged', params, DEADLINE_MS)).keptBecause;
}

/**
 * A session whose worktree has changes runs on, so that a person can go on with it, until the next run starts.
 * Undefined while its agent has work under way.
 */
async function clean(
  ctx: OrgContext,
  { id, branch }: FiringRow,
  session: SessionRow | null,
  repo: Place,
): Promise<Cleaned | undefined> {
  if (session && (await hasHiddenWork(ctx, session))) return undefined;
  const changes = branch && (await dropWorktree(ctx, repo, branch, true));
  if (changes) return { fate: 'kept', keptBecause: changes };
  if (!(await stopFinishedSessions(ctx, eq(firings.id, id)))) return undefined;
  const keptBecause = branch && (await dropWorktree(ctx, repo, branch));
  return keptBecause ? { fate: 'kept', keptBecause } : { fate: 'removed' };
}

/** Stops the sessions of ended runs and removes their worktrees, where nothing is lost by it. The rest stay pending. */
export async function cleanUp(ctx: OrgContext, schedule: ScheduleRow): Promise<void> {
  const pending = await transact(ctx, (tx) =>
    tx
      .select({
        firing: firings,
        session: sessions,
        repo: repos,
        revokedAt: runners.revokedAt,
        takenUp: isTakenUp,
        hasOpenTask: sql<boolean>`exists (
          select from ${asks} where session_id = ${sessions.id} and ${inArray(asks.kind, TaskKind.options)} and state = 'open')`,
      })
      .from(firings)
      .leftJoin(sessions, eq(sessions.id, firings.sessionId))
      .innerJoin(repos, eq(repos.id, schedule.repoId))
      .innerJoin(runners, eq(runners.id, repos.runnerId))
      .where(and(eq(firings.scheduleId, schedule.id), eq(firings.fate, 'pending'), not(isOpen))),
  );
  for (const { firing, session, repo, revokedAt, takenUp, hasOpenTask } of pending) {
    let cleaned: Cleaned | Failure | undefined;
    if (revokedAt) cleaned = { fate: 'kept', keptBecause: 'Its machine was revoked.' };
    else if (repo.removedAt) cleaned = { fate: 'kept', keptBecause: 'Its repo was removed.' };
    else if (takenUp) cleaned = { fate: 'kept', keptBecause: 'Someone has taken its session up.' };
    else if (session && session.state !== 'ended' && (session.turnId || hasOpenTask)) continue;
    else if (!ctx.links.online(repo.runnerId)) continue;
    else cleaned = await attempt(clean(ctx, firing, session, repo));

    if (!cleaned) {
      if (session && Date.now() - session.lastActiveAt.getTime() < RECENT_MS)
        wakeJob(ctx, SCHEDULE_TIMER, schedule.id, new Date(Date.now() + LOOK_AGAIN_MS));
      continue;
    }
    if (cleaned instanceof Failure && cleaned.code === 'runner_offline') continue;
    const { fate, keptBecause }: Cleaned =
      cleaned instanceof Failure ? { fate: 'kept', keptBecause: cleaned.message } : cleaned;
    const reason = firing.branch && keptBecause ? `${firing.reason} Its worktree was kept. ${keptBecause}` : undefined;
    await transact(ctx, async (tx) => {
      await changeFiring(tx, firing.id, { fate, reason });
      if (fate !== 'removed' || !firing.branch) return;
      const detail = { worktree: firing.branch, discarded: 'nothing', scheduleId: schedule.id };
      await audit(tx, { userId: schedule.ownerId, name: schedule.ownerName }, 'worktree.removed', repo.id, detail);
    });
  }
}
