import type { LockedSession, MemberContext, OrgContext } from './context.ts';
import { withSession } from './with-session.ts';

/** Someone is using the session, so its idle time starts again. */
async function restartIdleTime(session: LockedSession): Promise<void> {
  if (session.row.state !== 'ended') await session.update({ lastActiveAt: new Date() });
}

/** A person typed in the session, sent to it or looked at it. Only its owner's use quiets its notifications. */
export async function noteUse(session: LockedSession, userId: string): Promise<void> {
  if (session.row.ownerId === userId) await session.update({ usedAt: new Date() });
}

/** A tool is reading the session. */
export function touchSession(ctx: OrgContext, id: string): Promise<void> {
  return withSession(ctx, id, restartIdleTime);
}

/** A person, and not a tool of theirs, is looking at the session or typing in it. */
export function noteAttention(ctx: MemberContext, id: string): Promise<void> {
  return withSession(ctx, id, async (session) => {
    await restartIdleTime(session);
    await noteUse(session, ctx.userId);
  });
}
