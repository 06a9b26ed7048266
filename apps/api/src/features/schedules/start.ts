import { type FiringRow, firings, type ScheduleRow, type SessionRow, sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { getRepo, type VisibleRepo } from '../../fleet/repos/find.ts';
import { connectivityOf } from '../../fleet/runners/connectivity.ts';
import { attempt } from '../../platform/attempt.ts';
import { wakeJob } from '../../platform/context.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { LockedSession, MemberContext } from '../../session/context.ts';
import { reloadSession } from '../../session/find.ts';
import { branchFor } from '../../session/lifecycle/place.ts';
import { startSession } from '../../session/lifecycle/start.ts';
import { startRun } from '../runs/start.ts';
import { dropWorktree } from './clean-up.ts';
import { stopFinishedSessions } from './finished-sessions.ts';
import { describeLateness } from './late.ts';
import { wholeObjective } from './objective.ts';
import { tellOwner } from './pause.ts';
import { endFiring } from './settle.ts';
import { changeFiring, openFiring, withSchedule } from './store.ts';
import { clockTime } from './times.ts';
import { SCHEDULE_TIMER, wakeSchedule } from './wake.ts';
import { worktreeRefusal } from './worktree-refusal.ts';

/** For a machine that is connected and did not answer. */
const RETRY_MS = 10_000;
/** Past this, it has failed to start. */
const MAX_LOST_SESSIONS = 5;

/** What commits with this is undone if the schedule was paused or deleted meanwhile. */
async function changeWaiting(tx: Tx, id: string, changes: Partial<FiringRow>): Promise<FiringRow> {
  const [firing] = await tx
    .update(firings)
    .set(changes)
    .where(and(eq(firings.id, id), eq(firings.state, 'waiting')))
    .returning();
  if (!firing) throw new Failure('conflict', 'Its schedule was paused.');
  tx.wake(id);
  return firing;
}

/** A break may have ended the session that it was given, or left it half started. That is no fault of the schedule. */
async function replaceLostSession(ctx: MemberContext, repo: VisibleRepo, firing: FiringRow): Promise<FiringRow> {
  const session = firing.sessionId ? await reloadSession(ctx, firing.sessionId) : undefined;
  if (session?.state !== 'ended' || firing.lostSessions >= MAX_LOST_SESSIONS) return firing;
  if (firing.branch) await dropWorktree(ctx, repo, firing.branch);
  const changes = { lostSessions: firing.lostSessions + 1, sessionId: null, branch: null, fate: null };
  return transact(ctx, (tx) => changeWaiting(tx, firing.id, changes));
}

/** Always a session of its own. Asking again gives the same one. */
async function openSession(ctx: MemberContext, schedule: ScheduleRow, firing: FiringRow): Promise<SessionRow> {
  const { repoId, engine, model, mode, objective, timeZone } = schedule;
  const when = clockTime(firing.dueAt, timeZone).replace(' ', '-').replace(':', '');
  const worktree = schedule.worktree && branchFor(objective, when);
  const request = { repoId, engine, worktree, model: model ?? undefined, mode: mode ?? undefined };
  const id = await startSession(ctx, request, {
    about: objective,
    requestId: `${firing.id} ${firing.lostSessions}`,
    unattended: true,
    async prepare({ tx, row }) {
      await changeWaiting(tx, firing.id, { sessionId: row.id, branch: row.launch.worktree?.branch, fate: 'pending' });
    },
  });
  return reloadSession(ctx, id);
}

async function launch(ctx: MemberContext, schedule: ScheduleRow, repo: VisibleRepo, waiting: FiringRow): Promise<void> {
  const objective = await wholeObjective(ctx, schedule);
  await stopFinishedSessions(ctx, eq(firings.scheduleId, schedule.id));
  const firing = await replaceLostSession(ctx, repo, waiting);
  const session = await openSession(ctx, schedule, firing).catch(async (error: unknown) => {
    if (error instanceof Failure && error.code === 'conflict' && schedule.worktree)
      throw (await worktreeRefusal(ctx, repo)) ?? error;
    if (!(error instanceof Failure) || !['busy', 'rate_limited'].includes(error.code)) throw error;
    // It may be at the machine's or the org's limit of sessions, with some that other schedules have finished with.
    const where = error.code === 'busy' ? eq(sessions.runnerId, repo.runnerId) : undefined;
    await stopFinishedSessions(ctx, and(where, eq(firings.fate, 'kept'), eq(sessions.activity, 'idle')));
    return openSession(ctx, schedule, firing);
  });

  async function prepare(locked: LockedSession): Promise<{ note: string | null }> {
    const started = { state: 'running', reason: 'Its run has started.', startedAt: new Date() } as const;
    const note = describeLateness(await changeWaiting(locked.tx, firing.id, started));
    const due = `${clockTime(firing.dueAt, schedule.timeZone)} (${schedule.timeZone})`;
    const how = firing.byHand ? `${ctx.name} ran their schedule by hand.` : `${ctx.name}'s schedule was due at ${due}.`;
    const text = note ? `${how} ${note}` : how;
    await locked.append({ type: 'notice', data: { code: 'started_by_schedule', text } });
    return { note };
  }
  const { maxSteps, maxMinutes } = schedule;
  await startRun(ctx, session, { id: firing.id, objective, maxSteps, maxMinutes, chatId: undefined, prepare });
}

/** Starts a waiting firing's session and run, or records why not. After a kill at any point, it can be called again. */
export async function startFiring(ctx: MemberContext, schedule: ScheduleRow, firing: FiringRow): Promise<void> {
  const repo = await attempt(getRepo(ctx, schedule.repoId));
  // Its owner has lost the repo since the job began.
  if (repo instanceof Failure) return wakeSchedule(ctx, schedule.id);
  const wasOnline = ctx.links.online(repo.runnerId);
  const failure = wasOnline && (await attempt(launch(ctx, schedule, repo, firing)));
  if (wasOnline && !failure) return;

  await withSchedule(ctx, schedule.id, async (locked) => {
    const open = await openFiring(locked);
    if (open?.id !== firing.id || open.state !== 'waiting') return;
    if (!failure || failure.code === 'runner_offline' || failure.code === 'unavailable') {
      if (failure) wakeJob(ctx, SCHEDULE_TIMER, schedule.id, new Date(Date.now() + RETRY_MS));
      const cause = connectivityOf(ctx, repo.runner) === 'outdated' ? 'needs a newer Farhand' : 'is offline';
      const reason = `Waiting for ${repo.runner.name}, which ${cause}. It runs once that is back.`;
      return changeFiring(locked.tx, firing.id, { reason });
    }
    const reason = `It could not start. ${failure.message}`;
    await endFiring(locked, firing.id, { state: 'failed', reason });
    await tellOwner(locked, {
      key: `unstarted:${firing.id}`,
      title: 'scheduled run did not start',
      body: failure.message,
    });
  });
}
