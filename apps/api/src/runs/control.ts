import { type RunRow, runs, sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, desc, eq, type SQL } from 'drizzle-orm';
import { attempt } from '../platform/attempt.ts';
import { type MemberContext, transact } from '../platform/context.ts';
import { getSessionToDrive, lockSession, visibleTo } from '../sessions/find.ts';
import { drivableSession } from '../sharing/access.ts';
import { endRun } from './interrupt.ts';
import { activeRun, changeRun } from './store.ts';
import { wakeRun } from './wake.ts';

const MOST_LISTED = 100;

/** Newest first. Whoever may see a session may see its runs. */
export async function findRuns(ctx: MemberContext, filter: SQL | undefined): Promise<RunRow[]> {
  const rows = await transact(ctx, (tx) =>
    tx
      .select({ run: runs })
      .from(runs)
      .innerJoin(sessions, eq(sessions.id, runs.sessionId))
      .where(and(visibleTo(ctx), filter))
      .orderBy(desc(runs.createdAt))
      .limit(MOST_LISTED),
  );
  return rows.map(({ run }) => run);
}

export async function getRun(ctx: MemberContext, id: string): Promise<RunRow> {
  const [run] = await findRuns(ctx, eq(runs.id, id));
  if (!run) throw new Failure('not_found', 'You have no run with that id. GET /v1/runs lists yours.');
  return run;
}

/** Nothing more is sent, and a check under way is ended. The agent's own turn goes on. */
export async function stopRun(ctx: MemberContext, { id, sessionId }: RunRow): Promise<RunRow> {
  const runnerId = await transact(ctx, async (tx) => {
    await drivableSession(tx, ctx, sessionId);
    const session = await lockSession(tx, sessionId);
    if ((await activeRun(tx, sessionId))?.id !== id) return undefined;
    await endRun(tx, sessionId, { state: 'stopped', reason: 'It was stopped. Its session was left running.' });
    return session.runnerId;
  });
  if (runnerId) await attempt(ctx.links.ask(runnerId, 'check.stop', { sessionId }));
  return getRun(ctx, id);
}

export async function resumeRun(ctx: MemberContext, { id, sessionId, paused }: RunRow): Promise<RunRow> {
  const { runnerId } = await getSessionToDrive(ctx, sessionId);
  // What a check found before the person's own work no longer holds.
  if (paused) await attempt(ctx.links.ask(runnerId, 'check.stop', { sessionId }));
  const resumed = await transact(ctx, async (tx) => {
    await lockSession(tx, sessionId);
    const run = await activeRun(tx, sessionId);
    if (run?.id !== id) throw new Failure('conflict', 'That run has ended. Start another.');
    return run.paused ? changeRun(tx, run, { paused: false, state: 'running', reason: 'Resumed.' }) : run;
  });
  wakeRun(ctx, sessionId);
  return resumed;
}
