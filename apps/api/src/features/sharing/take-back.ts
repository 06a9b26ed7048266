import { asks, chatSessions, chats, messages, runs } from '@farhand/db';
import { and, eq } from 'drizzle-orm';
import { union } from 'drizzle-orm/pg-core';
import { accessTopic } from '../../identity/access-changes.ts';
import { findMember } from '../../identity/members.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { findAccess } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';
import { isActive } from '../runs/store.ts';
import { wakeSchedulesOf } from '../schedules/wake.ts';
import { unsentAnswersOf } from '../tasks/reopen.ts';

/** After someone's access has shrunk: their streams close, and nothing that they left behind goes on acting or listening for them. */
export async function takeBack(ctx: OrgContext, userId: string): Promise<void> {
  ctx.bus.wake(accessTopic(ctx.orgId));
  await wakeSchedulesOf(ctx, { userId });
  const member = await findMember(ctx, { orgId: ctx.orgId, userId });
  const reached = await transact(ctx, (tx) =>
    union(
      tx
        .select({ id: messages.sessionId })
        .from(messages)
        .where(and(eq(messages.senderId, userId), eq(messages.state, 'queued'))),
      tx
        .select({ id: runs.sessionId })
        .from(runs)
        .where(and(eq(runs.ownerId, userId), isActive)),
      tx.select({ id: asks.sessionId }).from(asks).where(unsentAnswersOf(userId)),
      tx
        .select({ id: chatSessions.sessionId })
        .from(chatSessions)
        .innerJoin(chats, eq(chats.id, chatSessions.chatId))
        .where(eq(chats.ownerId, userId)),
    ),
  );
  for (const { id } of reached) {
    await withSession(ctx, id, async (session) => {
      const access = member && (await findAccess(session.tx, member, id));
      if (!access?.mayDrive) await session.announce('accessTakenBack', userId, access !== undefined);
    });
  }
}
