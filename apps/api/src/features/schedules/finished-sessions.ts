import { firings, runs, type SessionRow, schedules, sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, not, type SQL, sql } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { stopProcess } from '../../session/lifecycle/stop.ts';
import { running } from '../../session/process.ts';
import { isOpen } from './wake.ts';

/** For a query of firings with their sessions. Such a session is a person's to end. */
export const isTakenUp: SQL<boolean> = sql`(${firings.takenUp} or ${sessions.pinned} or ${sessions.isPrimary} or exists (
  select from ${runs} other where other.session_id = ${sessions.id} and other.id <> ${firings.id}))`;

export async function noteTakenUp({ tx, id }: LockedSession): Promise<void> {
  await tx
    .update(firings)
    .set({ takenUp: true })
    .where(and(eq(firings.sessionId, id), eq(firings.takenUp, false)));
}

/** What only its machine knows of: a job in the background, or the turn that one has just woken. */
export async function hasHiddenWork(ctx: OrgContext, { id, runnerId, state, turnId }: SessionRow): Promise<boolean> {
  if (state === 'ended') return false;
  const { work } = await ctx.links.ask(runnerId, 'session.work', { sessionId: id });
  return work === 'job' || (work === 'turn' && !turnId);
}

/**
 * Stops the sessions that ended runs have left, of those that match. Their files and conversations stay.
 * Returns false if one has to wait, for its machine or for a job.
 */
export async function stopFinishedSessions(ctx: OrgContext, which: SQL | undefined): Promise<boolean> {
  const left = await transact(ctx, (tx) =>
    tx
      .select({ session: sessions, userId: schedules.ownerId, name: schedules.ownerName, scheduleId: schedules.id })
      .from(firings)
      .innerJoin(schedules, eq(schedules.id, firings.scheduleId))
      .innerJoin(sessions, eq(sessions.id, firings.sessionId))
      .where(and(which, not(isOpen), running, not(isTakenUp))),
  );
  const stopped = await Promise.all(
    left.map(async ({ session, scheduleId, ...owner }) => {
      if (!ctx.links.online(session.runnerId) || (await hasHiddenWork(ctx, session))) return false;
      const failure = await attempt(stopProcess(ctx, owner, session, { scheduleId }));
      // It may have been deleted meanwhile.
      if (failure instanceof Failure && failure.code !== 'not_found') throw failure;
      return true;
    }),
  );
  return stopped.every(Boolean);
}
