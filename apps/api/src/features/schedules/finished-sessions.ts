import { firings, runs, schedules, sessions } from '@farhand/db';
import { and, eq, not, type SQL, sql } from 'drizzle-orm';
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

/** Stops the sessions that ended runs have left, of those that match. Their files and conversations stay. */
export async function stopFinishedSessions(ctx: OrgContext, which: SQL | undefined): Promise<void> {
  const left = await transact(ctx, (tx) =>
    tx
      .select({ session: sessions, userId: schedules.ownerId, name: schedules.ownerName, scheduleId: schedules.id })
      .from(firings)
      .innerJoin(schedules, eq(schedules.id, firings.scheduleId))
      .innerJoin(sessions, eq(sessions.id, firings.sessionId))
      .where(and(which, not(isOpen), running, not(isTakenUp))),
  );
  const reachable = left.filter(({ session }) => ctx.links.online(session.runnerId));
  await Promise.all(
    reachable.map(({ session, scheduleId, ...owner }) => stopProcess(ctx, owner, session, { scheduleId })),
  );
}
