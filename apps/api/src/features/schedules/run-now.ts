import { type FiringRow, firings, runs } from '@farhand/db';
import { Failure, type ScheduleRun } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { v5 as uuidFrom } from 'uuid';
import { reachableRepo } from '../../fleet/repos/worktrees.ts';
import { audit } from '../../identity/audit.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { STARTING } from './claim.ts';
import { changeLocked, getOwnSchedule } from './manage.ts';
import { settle } from './settle.ts';
import { addFiring } from './store.ts';

/** Within what a client waits for an answer. */
const START_DEADLINE_MS = 50_000;
const LOOK_MS = 2000;

/** Its run, or else its firing if it has one. A run outlasts its place in the history. */
async function findStart(tx: Tx, id: string): Promise<ScheduleRun | FiringRow | undefined> {
  const [firing] = await tx.select().from(firings).where(eq(firings.id, id));
  const [run] = await tx.select({ runId: runs.id, sessionId: runs.sessionId }).from(runs).where(eq(runs.id, id));
  return run ?? firing;
}

async function waitForStart(ctx: MemberContext, id: string): Promise<ScheduleRun> {
  for await (const _ of ctx.bus.watch(id, LOOK_MS, AbortSignal.timeout(START_DEADLINE_MS))) {
    const found = await transact(ctx, (tx) => findStart(tx, id));
    if (found && 'runId' in found) return found;
    if (!found) throw new Failure('conflict', 'The schedule was deleted before it could start.');
    if (found.state === 'failed') throw new Failure('launch_failed', found.reason);
    if (found.state !== 'waiting') throw new Failure('conflict', found.reason);
    if (found.reason !== STARTING) throw new Failure('runner_offline', found.reason);
    if (ctx.stopping.aborted) break;
  }
  throw new Failure('unavailable', 'Its run has not started yet, and still will. Repeat the request to wait for it.');
}

/** The schedule's job starts it, as it does any other, so that there is one starter. */
export async function runNow(ctx: MemberContext, scheduleId: string, requestId: string): Promise<ScheduleRun> {
  const { repoId } = await getOwnSchedule(ctx, scheduleId);
  const id = uuidFrom(requestId, scheduleId);
  if (await transact(ctx, (tx) => findStart(tx, id))) return waitForStart(ctx, id);
  await reachableRepo(ctx, repoId);
  await changeLocked(ctx, scheduleId, async (schedule) => {
    if (await findStart(schedule.tx, id)) return;
    const open = await settle(schedule);
    if (open?.state === 'waiting') throw new Failure('busy', 'A run of this schedule is starting already.');
    if (open) throw new Failure('busy', 'Its last run is still going. Wait for it, or stop it.');
    await addFiring(schedule, { id, state: 'waiting', reason: STARTING, dueAt: new Date(), byHand: true });
    await audit(schedule.tx, ctx, 'schedule.run', repoId, { scheduleId, runId: id });
  });
  return waitForStart(ctx, id);
}
