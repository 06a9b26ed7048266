import { chats, events, orgs, runners, sessions, timelines } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, gte, inArray, lt, notExists, or } from 'drizzle-orm';
import { audit } from '../audit/record.ts';
import { type MemberContext, type OrgContext, transact } from '../platform/context.ts';
import { revokedTopic } from '../runners/link.ts';
import { getSession, lockSession } from '../sessions/find.ts';
import { stopSession } from '../sessions/stop.ts';
import { accessTopic } from '../sharing/stay-authorised.ts';
import { getOrg } from './settings.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
/** Keeps each sweep's transaction short. The next sweep goes on. */
const MOST_EXPIRED_AT_ONCE = 100;

/** A session that is still running is stopped first, so that no process is left with no row. */
export async function deleteSession(ctx: MemberContext, id: string): Promise<void> {
  const session = await getSession(ctx, id);
  if (session.ownerId !== ctx.userId)
    throw new Failure('forbidden', 'Only the owner of its machine may delete a session.');
  await stopSession(ctx, session);
  await transact(ctx, async (tx) => {
    await lockSession(tx, id);
    await tx.delete(timelines).where(eq(timelines.id, id));
    await audit(tx, ctx, 'session.deleted', id);
    tx.wake(id);
  });
}

/** Everything goes, the audit log too. Sessions on its machines run on, and those runners stop. */
export async function deleteOrg(ctx: MemberContext, confirmation: string): Promise<void> {
  const { name } = await getOrg(ctx);
  if (confirmation.trim() !== name)
    throw new Failure('invalid_request', `To delete this org, give its name exactly: ${name}`);
  const paired = await transact(ctx, (tx) => tx.select({ id: runners.id }).from(runners));
  await ctx.db.identity.delete(orgs).where(eq(orgs.id, ctx.orgId));
  ctx.bus.wake(accessTopic(ctx.orgId));
  for (const { id } of paired) ctx.bus.wake(revokedTopic(id));
}

/** Deletes the sessions that ended, and the chats last used, longer ago than the org keeps them. */
export async function applyRetention(ctx: OrgContext): Promise<void> {
  const { retentionDays } = await getOrg(ctx);
  if (retentionDays === null) return;
  const cutoff = new Date(Date.now() - retentionDays * DAY_MS);
  await transact(ctx, (tx) => {
    const recent = tx
      .select()
      .from(events)
      .where(and(eq(events.timelineId, chats.id), gte(events.at, cutoff)));
    const ended = tx
      .select({ id: sessions.id })
      .from(sessions)
      .where(lt(sessions.endedAt, cutoff))
      .limit(MOST_EXPIRED_AT_ONCE);
    const unused = tx
      .select({ id: chats.id })
      .from(chats)
      .where(and(lt(chats.createdAt, cutoff), notExists(recent)))
      .limit(MOST_EXPIRED_AT_ONCE);
    return tx.delete(timelines).where(or(inArray(timelines.id, ended), inArray(timelines.id, unused)));
  });
}
