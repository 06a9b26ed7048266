import { prepared, sessions } from '@farhand/db';
import { type SessionStatus, storable } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { openDialog, recordDialog } from '../asks/record.ts';
import { deliverSoon } from '../messages/deliver.ts';
import { pendingMessages } from '../messages/queue.ts';
import { notifyOfActivity } from '../notifications/occasions.ts';
import { noteUse } from '../notifications/quiet.ts';
import { inBackground, type OrgContext, transact } from '../platform/context.ts';
import { pauseRun } from '../runs/interrupt.ts';
import { activeRun } from '../runs/store.ts';
import { wakeRun } from '../runs/wake.ts';
import { unfinishedTasks } from '../tasks/store.ts';
import { lockRunnersSession } from './find.ts';

const saveStatus = prepared<Record<'sessionId' | 'activity' | 'hold' | 'branch' | 'keyAt', unknown>>(
  ({ sessionId, activity, hold, branch, keyAt }) => sql`
    update ${sessions} set activity = ${activity}, hold = ${hold}, branch = ${branch}, key_at = greatest(key_at, ${keyAt})
    where id = ${sessionId}`,
);

export async function recordStatus(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, activity, hold, keyAt = 0, dialog, branch }: SessionStatus,
): Promise<void> {
  const { session, run, mayDeliver } = await transact(ctx, async (tx) => {
    const [found, run, pending, tasks, ask] = await Promise.all([
      lockRunnersSession(tx, runnerId, sessionId),
      activeRun(tx, sessionId),
      pendingMessages(tx, sessionId),
      unfinishedTasks(tx, sessionId),
      openDialog(tx, sessionId),
    ]);
    if (found.state === 'ended') return { session: found };
    tx.commitBehind(saveStatus(tx, { sessionId, activity, hold, branch: branch ? storable(branch) : null, keyAt }));
    if (keyAt > found.keyAt) await noteUse(tx, sessionId, found.ownerId);
    // A run's turns are told as one, at its end.
    if (run?.paused !== false) await notifyOfActivity(tx, found, activity);
    await recordDialog(tx, sessionId, ask, dialog);
    // A key pressed at a dialog answers what the run was waiting for, and is no taking over.
    if (keyAt > found.keyAt && found.hold !== 'dialog') await pauseRun(tx, sessionId, 'someone typed in the terminal');
    tx.wake(sessionId);
    // Whoever adds a message or an answer waits for this lock, and then tries to deliver it.
    return { session: found, run, mayDeliver: pending.length + tasks.length > 0 };
  });
  if (run) wakeRun(ctx, sessionId);
  if (mayDeliver) deliverSoon(ctx, sessionId);
  if (session.endReason !== 'launch_failed') return;
  // Its starter was told that it failed, so nobody would look for this process.
  inBackground(ctx, 'stopping a late launch', ctx.links.ask(runnerId, 'session.stop', { sessionId }));
}
