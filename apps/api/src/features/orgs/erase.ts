import { chats, events, orgs, runners, sessions, timelines } from '@farhand/db';
import { Failure, type Holdings } from '@farhand/protocol';
import { and, eq, gte, inArray, lt, notExists, or, type SQL } from 'drizzle-orm';
import { revokedTopic } from '../../fleet/links/link.ts';
import { accessTopic } from '../../identity/access-changes.ts';
import { getOrg } from '../../identity/orgs.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext, OrgContext } from '../../session/context.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
/** Keeps each sweep's transaction short. The next sweep goes on. */
const MAX_EXPIRED_AT_ONCE = 100;
const DELETE_TRIES = 5;
const DEADLOCK = '40P01';

/** It locks the org and then its sessions. A session that is writing locks them the other way round. */
async function deleteRows(ctx: OrgContext, tries: number): Promise<void> {
  try {
    await ctx.db.identity.delete(orgs).where(eq(orgs.id, ctx.orgId));
  } catch (error) {
    if (tries === 1 || (error as { cause?: { code?: string } }).cause?.code !== DEADLOCK) throw error;
    await deleteRows(ctx, tries - 1);
  }
}

/** Everything goes, the audit log too. Sessions on its machines run on, and those runners stop. */
export async function deleteOrg(ctx: MemberContext, confirmation: string): Promise<void> {
  const { name } = await getOrg(ctx);
  if (confirmation.trim() !== name)
    throw new Failure('invalid_request', `To delete this org, give its name exactly: ${name}`);
  const paired = await transact(ctx, (tx) => tx.select({ id: runners.id }).from(runners));
  await deleteRows(ctx, DELETE_TRIES);
  ctx.bus.wake(accessTopic(ctx.orgId));
  for (const { id } of paired) ctx.bus.wake(revokedTopic(id));
}

/** The sessions that ended, and the chats last used, more than this many days ago. */
function olderThan(tx: Tx, days: number): { ended: SQL; unused: SQL | undefined } {
  const cutoff = new Date(Date.now() - days * DAY_MS);
  const recent = tx
    .select()
    .from(events)
    .where(and(eq(events.timelineId, chats.id), gte(events.at, cutoff)));
  return { ended: lt(sessions.endedAt, cutoff), unused: and(lt(chats.createdAt, cutoff), notExists(recent)) };
}

/** What a retention of this many days would delete now. */
export function countExpiring(ctx: OrgContext, days: number): Promise<Holdings> {
  return transact(ctx, async (tx) => {
    const { ended, unused } = olderThan(tx, days);
    return { sessions: await tx.$count(sessions, ended), chats: await tx.$count(chats, unused) };
  });
}

export async function applyRetention(ctx: OrgContext): Promise<void> {
  const { retentionDays } = await getOrg(ctx);
  if (retentionDays === null) return;
  await transact(ctx, (tx) => {
    const old = olderThan(tx, retentionDays);
    const ended = tx.select({ id: sessions.id }).from(sessions).where(old.ended).limit(MAX_EXPIRED_AT_ONCE);
    const unused = tx.select({ id: chats.id }).from(chats).where(old.unused).limit(MAX_EXPIRED_AT_ONCE);
    return tx.delete(timelines).where(or(inArray(timelines.id, ended), inArray(timelines.id, unused)));
  });
}
