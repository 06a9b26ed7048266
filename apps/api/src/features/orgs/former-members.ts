import { chats, schedules, sessions, timelines, users } from '@farhand/db';
import { Failure, type FormerMember } from '@farhand/protocol';
import { count, eq, inArray, notInArray } from 'drizzle-orm';
import { auditAlone } from '../../identity/audit.ts';
import { listMembers } from '../../identity/members.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { sweepComments } from '../comments/orphans.ts';

/** Keeps each transaction short. */
const MAX_DELETED_AT_ONCE = 100;

/** Those who have left sessions or chats behind. It counts them, and shows nothing of them. */
export async function listFormerMembers(ctx: MemberContext): Promise<FormerMember[]> {
  const current = (await listMembers(ctx)).map(({ id }) => id);
  async function countByOwner(table: typeof sessions | typeof chats): Promise<Map<string, number>> {
    const rows = await transact(ctx, (tx) =>
      tx
        .select({ id: table.ownerId, held: count() })
        .from(table)
        .where(notInArray(table.ownerId, current))
        .groupBy(table.ownerId),
    );
    return new Map(rows.map(({ id, held }) => [id, held]));
  }
  const [sessionsOf, chatsOf] = [await countByOwner(sessions), await countByOwner(chats)];
  const people = await ctx.db.identity
    .select({ id: users.id, name: users.name })
    .from(users)
    .where(inArray(users.id, [...sessionsOf.keys(), ...chatsOf.keys()]))
    .orderBy(users.name);
  return people.map(({ id, name }) => ({ id, name, sessions: sessionsOf.get(id) ?? 0, chats: chatsOf.get(id) ?? 0 }));
}

/** Deletes their sessions, chats and schedules. None of these is running, since their machines were revoked when they were removed. */
export async function eraseFormerMember(ctx: MemberContext, userId: string): Promise<void> {
  const former = (await listFormerMembers(ctx)).find(({ id }) => id === userId);
  if (!former)
    throw new Failure(
      'not_found',
      'No former member with that id has left anything. GET /v1/org/former-members lists them.',
    );
  await auditAlone(ctx, 'member.erased', userId, { user: former.name, sessions: former.sessions, chats: former.chats });
  for (const table of [sessions, chats]) {
    let deleted: unknown[];
    do {
      deleted = await transact(ctx, (tx) => {
        const theirs = tx.select({ id: table.id }).from(table).where(eq(table.ownerId, userId));
        return tx
          .delete(timelines)
          .where(inArray(timelines.id, theirs.limit(MAX_DELETED_AT_ONCE)))
          .returning({ id: timelines.id });
      });
    } while (deleted.length > 0);
  }
  await transact(ctx, (tx) => tx.delete(schedules).where(eq(schedules.ownerId, userId)));
  await sweepComments(ctx);
}
