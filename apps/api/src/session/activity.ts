import { type SessionRow, turns } from '@farhand/db';
import { and, eq, lt } from 'drizzle-orm';
import { attempt } from '../platform/attempt.ts';
import { inBackground } from '../platform/context.ts';
import { personOf } from '../platform/member.ts';
import { changedTopic } from '../platform/org-changes.ts';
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

/** Whoever interrupted a turn knows how it ended, and whoever resumed a session has gone on from it. */
export function isUnread({ lastTurn, turnId, seenBy, successorId }: SessionRow, userId: string): boolean {
  return lastTurn !== null && lastTurn.outcome !== 'interrupted' && !turnId && !successorId && !seenBy.includes(userId);
}

export async function markRead(session: LockedSession, userId: string): Promise<void> {
  if (isUnread(session.row, userId)) await session.update({ seenBy: [...session.row.seenBy, userId] });
}

/** Keys are taken to be its owner's. They may be reported late, so their time is compared with that of the turn's end. */
export async function noteKeys(session: LockedSession, pressedAt: Date): Promise<void> {
  const { ownerId, lastTurn } = session.row;
  await noteUse(session, ownerId);
  if (!lastTurn || !isUnread(session.row, ownerId)) return;
  const endedBefore = and(eq(turns.sessionId, session.id), eq(turns.id, lastTurn.id), lt(turns.endedAt, pressedAt));
  if ((await session.tx.$count(turns, endedBefore)) > 0) await markRead(session, ownerId);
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
    await markRead(session, ctx.userId);
  });
}

export function noteAttentionSoon(ctx: MemberContext, id: string): void {
  inBackground(ctx, 'noting a viewer', attempt(noteAttention(ctx, id)));
}

/** How often to note someone who goes on looking. */
export function attentionIntervalMs({ config }: MemberContext): number {
  return Math.min(60_000, (config.idleSeconds * 1000) / 4);
}

/** Shows the member among those who have a timeline or a terminal open. */
export function countAsWatching(ctx: MemberContext, id: string, until: AbortSignal): void {
  const tell = (): void => ctx.bus.wake(changedTopic(ctx.orgId));
  ctx.watchers.add(id, personOf(ctx), until);
  until.addEventListener('abort', tell);
  tell();
}
