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
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { isTakenUp, stopFinishedSessions } from './finished-sessions.ts';
import { changeFiring } from './store.ts';
import { isOpen } from './wake.ts';

/** Git reads, or deletes, every file of a worktree. */
const DEADLINE_MS = 50_000;

type Cleaned = { fate: WorktreeFate; keptBecause?: string };

/** Asks the machine to remove a session's worktree if that is as it was made. Returns why it was not, if so. */
export async function dropWorktree(
  ctx: OrgContext,
  { runnerId, launch: { worktree } }: SessionRow,
  repoPath: string,
  dryRun = false,
): Promise<string | null> {
  if (!worktree?.commit) return 'Its first commit is not known.';
  const params = { repoPath, branch: worktree.branch, commit: worktree.commit, dryRun };
  return (await ctx.links.ask(runnerId, 'worktree.dropUnchanged', params, DEADLINE_MS)).keptBecause;
}

/** A session whose worktree has changes runs on, so that a person can go on with it, until the next run starts. */
async function clean(ctx: OrgContext, firing: FiringRow, session: SessionRow, repoPath: string): Promise<Cleaned> {
  const changes = firing.branch && (await dropWorktree(ctx, session, repoPath, true));
  if (changes) return { fate: 'kept', keptBecause: changes };
  await stopFinishedSessions(ctx, eq(firings.id, firing.id));
  const keptBecause = firing.branch && (await dropWorktree(ctx, session, repoPath));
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
    let cleaned: Cleaned | Failure;
    if (!session || revokedAt || repo.removedAt) cleaned = { fate: 'kept' };
    else if (takenUp) cleaned = { fate: 'kept', keptBecause: 'Someone has taken its session up.' };
    else if (session.state !== 'ended' && (session.turnId || session.activity === 'working' || hasOpenTask)) continue;
    else if (!ctx.links.online(session.runnerId)) continue;
    else cleaned = await attempt(clean(ctx, firing, session, repo.path));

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
