import { sessions } from '@farhand/db';
import { type SessionStatus, storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { recordDialog } from '../asks/record.ts';
import { deliverSoon } from '../messages/deliver.ts';
import { notifyOfActivity } from '../notifications/occasions.ts';
import { noteUse } from '../notifications/quiet.ts';
import { inBackground, type OrgContext, transact } from '../platform/context.ts';
import { pauseRun } from '../runs/interrupt.ts';
import { activeRun } from '../runs/store.ts';
import { wakeRun } from '../runs/wake.ts';
import { lockRunnersSession } from './find.ts';

export async function recordStatus(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, activity, hold, keyAt = 0, dialog, branch }: SessionStatus,
): Promise<void> {
  const session = await transact(ctx, async (tx) => {
    const found = await lockRunnersSession(tx, runnerId, sessionId);
    if (found.state === 'ended') return found;
    await tx
      .update(sessions)
      .set({ activity, hold, branch: branch ? storable(branch) : null, keyAt: Math.max(keyAt, found.keyAt) })
      .where(eq(sessions.id, sessionId));
    if (keyAt > found.keyAt) await noteUse(tx, sessionId, found.ownerId);
    // A run's turns are told as one, at its end.
    if ((await activeRun(tx, sessionId))?.paused !== false) await notifyOfActivity(tx, found, activity);
    await recordDialog(tx, sessionId, dialog);
    // A key pressed at a dialog answers what the run was waiting for, and is no taking over.
    if (keyAt > found.keyAt && found.hold !== 'dialog') await pauseRun(tx, sessionId, 'someone typed in the terminal');
    tx.wake(sessionId);
    return { ...found, run: await activeRun(tx, sessionId) };
  });
  if ('run' in session && session.run) wakeRun(ctx, sessionId);
  if (session.endReason !== 'launch_failed') return deliverSoon(ctx, sessionId);
  // Its starter was told that it failed, so nobody would look for this process.
  inBackground(ctx, 'stopping a late launch', ctx.links.ask(runnerId, 'session.stop', { sessionId }));
}
