import { type MessageRow, runs, sessions } from '@farhand/db';
import { and, eq, inArray } from 'drizzle-orm';
import { wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { transact } from '../../platform/transaction.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { activeRun, isActive } from './store.ts';

/** Its target is the run's session. It mostly waits on a runner. */
export const RUN_JOB: JobKind = { name: 'run', slots: 200 };

/** Has the session's run, if it has one, look at it again after the commit. */
export async function wakeRun(session: LockedSession): Promise<void> {
  const { ctx, tx, id } = session;
  if (await activeRun(session)) tx.afterCommit(`run:${id}`, () => wakeJob(ctx, RUN_JOB, id));
}

/** A claim and its release must not wake the run, whose job would claim the message again at once. */
export async function wakeRunAfterMessage(session: LockedSession, { state }: MessageRow): Promise<void> {
  if (state !== 'queued' && state !== 'delivering') await wakeRun(session);
}

/** Those of some runners, or all of the org's. */
export async function wakeActiveRuns(ctx: OrgContext, runnerIds?: string[]): Promise<void> {
  const active = await transact(ctx, (tx) =>
    tx
      .select({ sessionId: runs.sessionId })
      .from(runs)
      .innerJoin(sessions, eq(sessions.id, runs.sessionId))
      .where(and(isActive, runnerIds && inArray(sessions.runnerId, runnerIds))),
  );
  for (const { sessionId } of active) wakeJob(ctx, RUN_JOB, sessionId);
}
