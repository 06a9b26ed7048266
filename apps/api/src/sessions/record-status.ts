import { sessions } from '@farhand/db';
import type { SessionStatus } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { deliverSoon } from '../messages/deliver.ts';
import { inBackground, type OrgContext, transact } from '../platform/context.ts';
import { lockRunnersSession } from './find.ts';

export async function recordStatus(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, activity, hold }: SessionStatus,
): Promise<void> {
  const session = await transact(ctx, async (tx) => {
    const found = await lockRunnersSession(tx, runnerId, sessionId);
    if (found.state === 'ended') return found;
    await tx.update(sessions).set({ activity, hold }).where(eq(sessions.id, sessionId));
    tx.wake(sessionId);
    return found;
  });
  if (session.endReason !== 'launch_failed') return deliverSoon(ctx, sessionId);
  // Its starter was told that it failed, so nobody would look for this process.
  inBackground(ctx, 'stopping a late launch', ctx.links.ask(runnerId, 'session.stop', { sessionId }));
}
