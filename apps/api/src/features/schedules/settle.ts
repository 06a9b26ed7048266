import { type FiringRow, runs, sessions } from '@farhand/db';
import { MAX_SCHEDULE_FAILURES } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { notifyUser } from '../../delivery/notify.ts';
import { describeEnding } from '../runs/store.ts';
import { pause } from './pause.ts';
import { changeFiring, type LockedSchedule, openFiring } from './store.ts';

type Outcome = { state: 'done' | 'failed' | 'stopped'; reason: string };

export async function endFiring(schedule: LockedSchedule, id: string, outcome: Outcome): Promise<void> {
  await changeFiring(schedule.tx, id, outcome);
  if (outcome.state === 'stopped') return;
  const failures = outcome.state === 'failed' ? schedule.row.failures + 1 : 0;
  await schedule.update({ failures });
  if (failures >= MAX_SCHEDULE_FAILURES)
    await pause(schedule, `It failed ${failures} times in a row. The last time: ${outcome.reason}`);
}

/** Records the end of the schedule's run, if it has ended. Returns the firing that is still open, if one is. */
export async function settle(schedule: LockedSchedule): Promise<FiringRow | undefined> {
  const { ctx, tx } = schedule;
  const firing = await openFiring(schedule);
  if (firing?.state !== 'running') return firing;
  const [found] = await tx
    .select({ run: runs, session: sessions })
    .from(runs)
    .innerJoin(sessions, eq(sessions.id, runs.sessionId))
    .where(eq(runs.id, firing.id));
  if (!found)
    return void (await endFiring(schedule, firing.id, { state: 'stopped', reason: 'Its session was deleted.' }));

  const { run, session } = found;
  if (run.state === 'running' || run.state === 'waiting') return firing;
  // Whoever stops a run's session means to stop the run.
  const state = run.state === 'failed' && session.endReason === 'stopped' ? 'stopped' : run.state;
  const reason = state === 'stopped' && run.state === 'failed' ? 'Its session was stopped.' : run.reason;
  // The run itself tells only the owner of its machine.
  if (state !== 'stopped' && run.ownerId !== session.ownerId)
    await notifyUser(ctx, tx, run.ownerId, { ...describeEnding(run), sessionId: session.id });
  await endFiring(schedule, firing.id, { state, reason });
  return undefined;
}
