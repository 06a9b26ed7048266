import { type FiringRow, firings, repos, runners, runs, schedules } from '@farhand/db';
import { Failure, type Firing, MAX_FIRINGS, maskAll, type Schedule } from '@farhand/protocol';
import { and, desc, eq, inArray, isNull, or, type SQL } from 'drizzle-orm';
import { connectivityOf } from '../../fleet/runners/connectivity.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { describeLateness } from './late.ts';
import { isOpen } from './wake.ts';

const FIRING = { firing: firings, runReason: runs.reason };

function presentFiring({ firing, runReason }: { firing: FiringRow; runReason: string | null }): Firing {
  const { id, state, times, byHand, sessionId, branch, fate } = firing;
  return maskAll({
    id,
    state,
    reason: state === 'running' ? (runReason ?? firing.reason) : firing.reason,
    dueAt: firing.dueAt.toISOString(),
    times,
    byHand,
    startedAt: firing.startedAt?.toISOString() ?? null,
    late: describeLateness(firing),
    runId: runReason === null ? null : id,
    sessionId,
    worktree: branch && fate ? { branch, fate } : null,
  });
}

/** The member's own, and those that run on their machines. */
export function listSchedules(ctx: MemberContext, filter?: SQL): Promise<Schedule[]> {
  return transact(ctx, async (tx) => {
    const visible = or(eq(schedules.ownerId, ctx.userId), eq(runners.ownerId, ctx.userId));
    const rows = await tx
      .select({ row: schedules, repoName: repos.name, runner: runners })
      .from(schedules)
      .innerJoin(repos, eq(repos.id, schedules.repoId))
      .innerJoin(runners, eq(runners.id, repos.runnerId))
      .where(and(visible, isNull(schedules.deletedAt), filter))
      .orderBy(schedules.createdAt, schedules.id);
    const ids = rows.map(({ row }) => row.id);
    const latest = await tx
      .selectDistinctOn([firings.scheduleId], FIRING)
      .from(firings)
      .leftJoin(runs, eq(runs.id, firings.id))
      .where(inArray(firings.scheduleId, ids))
      .orderBy(firings.scheduleId, desc(isOpen), desc(firings.createdAt));
    return rows.map(({ row, repoName, runner }) => {
      const { id, repoId, cron, timeZone, objective, engine, worktree, model, mode, maxSteps, maxMinutes } = row;
      const last = latest.find(({ firing }) => firing.scheduleId === id);
      return {
        ...{ id, owner: { id: row.ownerId, name: row.ownerName }, yours: row.ownerId === ctx.userId },
        ...{ repoId, repoName, runnerName: runner.name, connectivity: connectivityOf(ctx, runner) },
        ...{ cron, timeZone, objective, engine, worktree, model, mode, maxSteps, maxMinutes },
        nextAt: row.nextAt?.toISOString() ?? null,
        pausedBecause: row.pausedBecause,
        failures: row.failures,
        last: last ? presentFiring(last) : null,
        createdAt: row.createdAt.toISOString(),
      };
    });
  });
}

export function noSuchSchedule(): Failure {
  return new Failure('not_found', 'You have no schedule with that id. GET /v1/schedules lists yours.');
}

export async function getSchedule(ctx: MemberContext, id: string): Promise<Schedule> {
  const [schedule] = await listSchedules(ctx, eq(schedules.id, id));
  if (!schedule) throw noSuchSchedule();
  return schedule;
}

export async function listFirings(ctx: MemberContext, id: string): Promise<Firing[]> {
  await getSchedule(ctx, id);
  const rows = await transact(ctx, (tx) =>
    tx
      .select(FIRING)
      .from(firings)
      .leftJoin(runs, eq(runs.id, firings.id))
      .where(eq(firings.scheduleId, id))
      .orderBy(desc(firings.createdAt))
      .limit(MAX_FIRINGS),
  );
  return rows.map(presentFiring);
}
