import { maskSecrets, type SessionStatus, storable } from '@farhand/protocol';
import { inBackground } from '../../platform/context.ts';
import { noteKeys } from '../activity.ts';
import { recordDialog } from '../asks/dialog.ts';
import type { LockedSession, OrgContext } from '../context.ts';
import { withRunnersSession } from '../with-session.ts';

export function recordStatus(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, activity, hold, keyAt = 0, dialog, chosen, program, branch }: SessionStatus,
): Promise<void> {
  return withRunnersSession(ctx, runnerId, sessionId, async (session) => {
    const before = { ...session.row };
    if (before.endReason === 'launch_failed') stopLateLaunch(session);
    if (before.state === 'ended') return;

    const wasTypedIn = keyAt > before.keyAt;
    await session.update({
      activity,
      hold,
      branch: branch ? storable(maskSecrets(branch)) : null,
      program: program ? storable(maskSecrets(program)) : null,
      keyAt: Math.max(keyAt, before.keyAt),
    });
    if (wasTypedIn) await noteKeys(session, new Date(keyAt * 1000));
    await recordDialog(session, { dialog, chosen });
    // A key pressed at a dialog only answers what the agent was waiting for.
    if (wasTypedIn && before.hold !== 'dialog') await session.announce('personTyped');
    await session.announce('statusReported');
    session.tx.wake(sessionId);
  });
}

/** Whoever started it was told that it failed, so nobody would look for this process. */
function stopLateLaunch({ ctx, tx, id, row }: LockedSession): void {
  tx.afterCommit(`stop:${id}`, () =>
    inBackground(ctx, 'stopping a late launch', ctx.links.ask(row.runnerId, 'session.stop', { sessionId: id })),
  );
}
