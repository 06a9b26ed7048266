import { firings, repos, type ScheduleRow, schedules } from '@farhand/db';
import { and, eq, isNotNull, or, type SQL, sql } from 'drizzle-orm';
import { type InOrg, wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { LockedSession } from '../../session/context.ts';

/** Its target is a schedule. It mostly waits on a runner. */
export const SCHEDULE_JOB: JobKind = { name: 'schedule', slots: 100 };
/** Timed jobs may overlap, so this one only wakes the other. */
export const SCHEDULE_TIMER: JobKind = { name: 'schedule-timer', slots: 20 };

/** Spelt as in the partial index. A schedule has at most one such firing. */
export const isOpen: SQL = sql`${firings.state} in ('waiting', 'running')`;

/** For a query of schedules: it has a run to start, to follow or to clean up after. */
export const hasWork: SQL<boolean> = sql`${schedules.id} in (
  select schedule_id from ${firings} where state in ('waiting', 'running') or fate = 'pending')`;

export async function wakeSchedule(ctx: InOrg, id: string): Promise<void> {
  wakeJob(ctx, SCHEDULE_JOB, id);
}

export function wakeAfterCommit(ctx: InOrg, tx: Tx, id: string): void {
  tx.afterCommit(`schedule:${id}`, () => wakeSchedule(ctx, id));
}

export function setTimer(ctx: InOrg, { id, nextAt }: Pick<ScheduleRow, 'id' | 'nextAt'>): void {
  if (nextAt) wakeJob(ctx, SCHEDULE_TIMER, id, nextAt);
}

/** For when a machine has come back, has other repos or was revoked, or a member's rights have shrunk. */
export async function wakeSchedulesOf(ctx: InOrg, of: { runnerId: string } | { userId: string }): Promise<void> {
  const theirs = 'userId' in of ? eq(schedules.ownerId, of.userId) : eq(repos.runnerId, of.runnerId);
  const found = await transact(ctx, (tx) =>
    tx
      .select({ id: schedules.id })
      .from(schedules)
      .innerJoin(repos, eq(repos.id, schedules.repoId))
      .where(and(theirs, or(isNotNull(schedules.nextAt), isNotNull(schedules.deletedAt), hasWork))),
  );
  for (const { id } of found) await wakeSchedule(ctx, id);
}

/** Its run, its turn or the session itself has ended. */
export async function wakeScheduleOfSession({ ctx, tx, id }: LockedSession): Promise<void> {
  const found = await tx
    .select({ scheduleId: firings.scheduleId })
    .from(firings)
    .where(and(eq(firings.sessionId, id), eq(firings.fate, 'pending')));
  for (const { scheduleId } of found) wakeAfterCommit(ctx, tx, scheduleId);
}
