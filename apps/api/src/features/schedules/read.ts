import {
  type FiringRow,
  firings,
  type RunRow,
  repos,
  runners,
  runs,
  type SessionRow,
  schedules,
  sessions,
} from '@farhand/db';
import { Failure, type Firing, type FiringHold, MAX_FIRINGS, maskAll, type Schedule } from '@farhand/protocol';
import { and, desc, eq, inArray, isNull, or, type SQL, sql } from 'drizzle-orm';
import { connectivityOf } from '../../fleet/runners/connectivity.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { describeLateness } from './late.ts';
import { isOpen } from './wake.ts';

const FIRING = {
  firing: firings,
  run: { state: runs.state, reason: runs.reason, paused: runs.paused },
  session: { runnerId: sessions.runnerId, activity: sessions.activity },
};

type Found = {
  firing: FiringRow;
  run: Pick<RunRow, 'state' | 'reason' | 'paused'> | null;
  session: Pick<SessionRow, 'runnerId' | 'activity'> | null;
};

/** For a query of firings. */
const skippedSince = sql<number>`(select coalesce(sum(later.times), 0)::int from ${firings} later
  where later.schedule_id = ${firings.scheduleId} and later.state = 'skipped' and later.created_at > ${firings.createdAt})`;

function holdOf(ctx: MemberContext, { firing, run, session }: Found): FiringHold | null {
  if (firing.state !== 'running' || run?.state !== 'waiting') return null;
  if (run.paused) return 'paused';
  return session?.activity === 'waiting' && ctx.links.online(session.runnerId) ? 'person' : 'other';
}

function presentFiring(ctx: MemberContext, found: Found): Firing {
  const { firing, run } = found;
  const { id, state, times, byHand, sessionId, branch, fate } = firing;
  return maskAll({
    id,
    state,
    hold: holdOf(ctx, found),
    reason: state === 'running' ? (run?.reason ?? firing.reason) : firing.reason,
    dueAt: firing.dueAt.toISOString(),
    times,
    byHand,
    startedAt: firing.startedAt?.toISOString() ?? null,
    late: describeLateness(firing),
    runId: run ? id : null,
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
      .selectDistinctOn([firings.scheduleId], { ...FIRING, skippedSince })
      .from(firings)
      .leftJoin(runs, eq(runs.id, firings.id))
      .leftJoin(sessions, eq(sessions.id, runs.sessionId))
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
        last: last ? presentFiring(ctx, last) : null,
        skipped: last?.firing.state === 'running' ? last.skippedSince : 0,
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
      .leftJoin(sessions, eq(sessions.id, runs.sessionId))
      .where(eq(firings.scheduleId, id))
      .orderBy(desc(firings.createdAt))
      .limit(MAX_FIRINGS),
  );
  return rows.map((found) => presentFiring(ctx, found));
}
