import { type FiringRow, runs, sessions } from '@farhand/db';
import { MAX_SCHEDULE_FAILURES } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { notifyUser } from '../../delivery/notify.ts';
import { describeEnding } from '../runs/store.ts';
import { worktreeWarnings } from '../runs/warnings.ts';
import { pause } from './pause.ts';
import { changeFiring, type LockedSchedule, openFiring } from './store.ts';

type Outcome = { state: 'done' | 'failed' | 'stopped'; reason: string };

/** One that a person stopped neither counts as a failure nor starts the count again. */
export async function endFiring(
  schedule: LockedSchedule,
  id: string,
  outcome: Outcome,
  wasStopped: boolean = outcome.state === 'stopped',
): Promise<void> {
  await changeFiring(schedule.tx, id, outcome);
  if (wasStopped) return;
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
    return void (await endFiring(schedule, firing.id, { state: 'failed', reason: 'Its session was deleted.' }, true));

  const { run, session } = found;
  if (run.state === 'running' || run.state === 'waiting') return firing;
  const { state } = run;
  const reason = [...(await worktreeWarnings(tx, session.id)), run.reason].join(' ');
  // A run fails when its session is stopped, which is no fault of the schedule.
  const wasStopped = state === 'stopped' || (state === 'failed' && session.endReason === 'stopped');
  // The run itself tells only the owner of its machine.
  if (state !== 'stopped' && run.ownerId !== session.ownerId)
    await notifyUser(ctx, tx, run.ownerId, { ...describeEnding(run), sessionId: session.id });
  await endFiring(schedule, firing.id, { state, reason }, wasStopped);
  return undefined;
}
