import { firings, type ScheduleRow, schedules } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, isNotNull, not, or } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { claimDueTimes } from './claim.ts';
import { cleanUp } from './clean-up.ts';
import { stopFinishedSessions } from './finished-sessions.ts';
import { ownerOf } from './owner.ts';
import { pause } from './pause.ts';
import { settle } from './settle.ts';
import { startFiring } from './start.ts';
import { openFiring, withSchedule } from './store.ts';
import { hasWork, setTimer, wakeSchedule } from './wake.ts';

/** The token of a paused one does not matter: it runs only when its owner asks, with the rights of that request. */
function actingFor(row: ScheduleRow): ScheduleRow {
  return row.nextAt ? row : { ...row, tokenId: null };
}

/** Does whatever a schedule has to do now. It decides from rows alone, so it is safe at any moment. */
export async function advanceSchedule(ctx: OrgContext, id: string): Promise<void> {
  const [seen] = await transact(ctx, (tx) => tx.select().from(schedules).where(eq(schedules.id, id)));
  if (!seen) return;
  const owner = await ownerOf(ctx, actingFor(seen));
  const found = await withSchedule(ctx, id, async (schedule) => {
    // It was resumed or set up anew since its owner was looked up, and that has woken it again.
    if (actingFor(schedule.row).tokenId !== actingFor(seen).tokenId) return undefined;
    const open = await settle(schedule);
    if (!(owner instanceof Failure)) await claimDueTimes(schedule, open);
    else if (seen.nextAt || open?.state === 'waiting') await pause(schedule, owner.message);
    return { row: schedule.row, open: await openFiring(schedule) };
  });
  if (!found) return;
  const { row, open } = found;
  setTimer(ctx, row);
  if (open?.state === 'waiting' && !(owner instanceof Failure)) await startFiring(owner, row, open);
  await cleanUp(ctx, row);
  if (!row.deletedAt) return;
  // No next run will stop the session that its last one left.
  const allStopped = await attempt(
    stopFinishedSessions(ctx, and(eq(firings.scheduleId, id), eq(firings.fate, 'kept'))),
  );
  if (allStopped === true)
    await transact(ctx, (tx) => tx.delete(schedules).where(and(eq(schedules.id, id), not(hasWork))));
}

/** Repeats the wake-ups that may have been lost, and finds the owners who have lost their access with none. */
export async function sweepSchedules(ctx: OrgContext): Promise<void> {
  const { id, nextAt, deletedAt, ownerId, ownerName, repoId, tokenId } = schedules;
  const active = await transact(ctx, (tx) =>
    tx
      .select({ id, nextAt, deletedAt, hasWork, owned: { ownerId, ownerName, repoId, tokenId } })
      .from(schedules)
      .where(or(isNotNull(nextAt), isNotNull(deletedAt), hasWork)),
  );
  const lost = new Map<string, boolean>();
  for (const row of active) {
    const key = JSON.stringify(row.owned);
    if (!lost.has(key)) lost.set(key, (await ownerOf(ctx, row.owned)) instanceof Failure);
    const leftMs = (row.nextAt?.getTime() ?? 0) - Date.now();
    if (row.hasWork || leftMs <= 0 || lost.get(key)) await wakeSchedule(ctx, row.id);
    else if (leftMs < 2 * ctx.config.sweepSeconds * 1000) setTimer(ctx, row);
  }
}
