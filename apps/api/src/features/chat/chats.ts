import { type ChatRow, chats, runs, type Transaction, timelines } from '@farhand/db';
import { type Chat, Failure, maskAll, type Page, type PageQuery } from '@farhand/protocol';
import { and, desc, eq } from 'drizzle-orm';
import { getRepo } from '../../fleet/repos/find.ts';
import type { Member } from '../../platform/member.ts';
import { afterPosition, pageOf } from '../../platform/newest-first.ts';
import { readPage } from '../../platform/pages.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { withSessionIn } from '../../session/with-session.ts';
import { createTimeline } from '../../timeline/append.ts';
import { isActive } from '../runs/store.ts';

function presentChat({ id, title, repoId, sessionId, createdAt }: ChatRow): Chat {
  return { id, title: maskAll(title), repoId, sessionId, createdAt: createdAt.toISOString() };
}

export async function ownChat(tx: Transaction, member: Member, id: string): Promise<ChatRow> {
  const [chat] = await tx
    .select()
    .from(chats)
    .where(and(eq(chats.id, id), eq(chats.ownerId, member.userId)));
  if (!chat) throw new Failure('not_found', 'You have no chat with that id. GET /v1/chats lists yours.');
  return chat;
}

/** Changes to one chat go one at a time, under the lock of its timeline. */
export async function lockChat(tx: Tx, member: Member, id: string): Promise<ChatRow> {
  await ownChat(tx, member, id);
  await tx.select({ id: timelines.id }).from(timelines).where(eq(timelines.id, id)).for('no key update');
  return ownChat(tx, member, id);
}

export async function getChat(ctx: MemberContext, id: string): Promise<Chat> {
  return presentChat(await transact(ctx, (tx) => ownChat(tx, ctx, id)));
}

export async function listChats(ctx: MemberContext, query: PageQuery): Promise<Page<Chat>> {
  const own = and(eq(chats.ownerId, ctx.userId), afterPosition(chats, query));
  const { rows, more } = await transact(ctx, (tx) =>
    readPage(tx, tx.select().from(chats).where(own).orderBy(desc(chats.createdAt), desc(chats.id)), query.limit),
  );
  return pageOf(rows.map(presentChat), more);
}

export async function createChat(ctx: MemberContext, repoId: string | null): Promise<Chat> {
  if (repoId) await getRepo(ctx, repoId);
  return transact(ctx, async (tx) => {
    const id = await createTimeline(tx);
    await tx.insert(chats).values({ id, ownerId: ctx.userId, repoId });
    return presentChat(await ownChat(tx, ctx, id));
  });
}

export async function deleteChat(ctx: MemberContext, id: string): Promise<void> {
  await transact(ctx, async (tx) => {
    await ownChat(tx, ctx, id);
    // Deleting it changes its runs, whose sessions are locked before a chat's timeline is.
    const active = await tx
      .select()
      .from(runs)
      .where(and(eq(runs.chatId, id), isActive))
      .orderBy(runs.sessionId);
    for (const { sessionId } of active) await withSessionIn(ctx, tx, sessionId, async () => {});
    await tx.delete(timelines).where(eq(timelines.id, id));
    tx.wake(id);
  });
}
