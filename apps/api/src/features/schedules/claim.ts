import { type FiringRow, firings } from '@farhand/db';
import { desc, eq } from 'drizzle-orm';
import { v5 as uuidFrom } from 'uuid';
import { pause } from './pause.ts';
import { addFiring, changeFiring, type LockedSchedule } from './store.ts';
import { nextTime, nextTimes } from './times.ts';

/** Of the times that passed in one sleep of the server. */
const MAX_COUNTED = 1000;
const OVERLAP = 'The run before it was still going.';

export const STARTING = 'Starting its session.';

/** Times that are skipped in a row share a firing, so that they push no run out of the history. */
async function skip(schedule: LockedSchedule, due: Pick<FiringRow, 'id' | 'dueAt' | 'times'>): Promise<void> {
  const { tx, row } = schedule;
  const [last] = await tx
    .select()
    .from(firings)
    .where(eq(firings.scheduleId, row.id))
    .orderBy(desc(firings.createdAt))
    .limit(1);
  if (last?.reason === OVERLAP) await changeFiring(tx, last.id, { times: last.times + due.times });
  else await addFiring(schedule, { ...due, state: 'skipped', reason: OVERLAP });
}

/** Gives all the times that have passed one firing, in the commit that moves the schedule past them. */
export async function claimDueTimes(schedule: LockedSchedule, open: FiringRow | undefined): Promise<void> {
  const { tx, row } = schedule;
  const [dueAt, now] = [row.nextAt, new Date()];
  if (!dueAt || dueAt > now) return;
  const times = 1 + nextTimes(row, dueAt, MAX_COUNTED - 1, now).length;
  const due = { id: uuidFrom(dueAt.toISOString(), row.id), dueAt, times };
  if (!open) await addFiring(schedule, { ...due, state: 'waiting', reason: STARTING });
  else if (open.state === 'waiting') await changeFiring(tx, open.id, { times: open.times + times });
  else await skip(schedule, due);
  const nextAt = nextTime(row, now);
  await (nextAt ? schedule.update({ nextAt }) : pause(schedule, 'Its expression has no further time.'));
}
