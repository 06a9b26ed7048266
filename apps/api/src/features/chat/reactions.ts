import { type AskRow, asks, chatSessions, chats, type MessageRow, repos } from '@farhand/db';
import { shortId } from '@farhand/protocol';
import { and, eq, inArray } from 'drizzle-orm';
import { formatDuration, formatTime } from '../../platform/wording.ts';
import { askEvent } from '../../session/asks/store.ts';
import type { LockedSession } from '../../session/context.ts';
import type { EndEvent } from '../../session/facts.ts';
import { serverEvent, tellChat } from '../../timeline/append.ts';

/** Each chat that used the session hears of its reap when it happens, with no need to ask. */
export async function tellChatsOfReap({ tx, row: session }: LockedSession, { at, data }: EndEvent): Promise<void> {
  if (data.reason !== 'idle') return;
  const [repo] = await tx.select().from(repos).where(eq(repos.id, session.repoId));
  const idle = data.idleSeconds ? `, after it had been idle for ${formatDuration(data.idleSeconds)}` : '';
  const what = `The ${session.engine} session ${shortId(session.id)} in ${repo?.name}`;
  const text = `${what} was reaped at ${formatTime(new Date(at))}${idle}. The next read or send opens another.`;
  const notice = serverEvent(
    { type: 'notice', data: { code: 'session_reaped', text, sessionId: session.id } },
    `reaped:${session.id}`,
  );
  const users = await tx
    .select()
    .from(chatSessions)
    .where(eq(chatSessions.sessionId, session.id))
    .orderBy(chatSessions.chatId);
  for (const { chatId } of users) await tellChat(tx, chatId, notice);
}

/** A chat that was told that a message was on its way hears how it ends. */
export async function tellChatOfMessage(
  { tx }: LockedSession,
  { id, state, reason, chatId }: MessageRow,
): Promise<void> {
  const data = { id, state, reason: reason ?? undefined };
  if (chatId) await tellChat(tx, chatId, serverEvent({ type: 'message.state', data }));
}

export async function tellChatsOfAsk({ tx, id }: LockedSession, ask: AskRow): Promise<void> {
  const using = await tx.select({ id: chats.id }).from(chats).where(eq(chats.sessionId, id)).orderBy(chats.id);
  for (const chat of using) await tellChat(tx, chat.id, serverEvent(askEvent(ask)));
}

/** For a chat that has just taken a session up, and so did not hear of these when they opened. */
export async function tellOpenAsks({ tx, id }: LockedSession, chatId: string): Promise<void> {
  const open = await tx
    .select({ ask: asks })
    .from(asks)
    .innerJoin(chats, and(eq(chats.id, chatId), eq(chats.sessionId, asks.sessionId)))
    .where(and(eq(asks.sessionId, id), eq(asks.state, 'open')))
    .orderBy(asks.createdAt);
  for (const { ask } of open) await tellChat(tx, chatId, serverEvent(askEvent(ask)));
}

/** The chats of someone who may no longer see the session hear no more of it. */
export async function detachChatsOf({ tx, id }: LockedSession, userId: string, maySee: boolean): Promise<void> {
  if (maySee) return;
  const theirs = tx.select({ id: chats.id }).from(chats).where(eq(chats.ownerId, userId));
  await tx.delete(chatSessions).where(and(eq(chatSessions.sessionId, id), inArray(chatSessions.chatId, theirs)));
  await tx
    .update(chats)
    .set({ sessionId: null })
    .where(and(eq(chats.ownerId, userId), eq(chats.sessionId, id)));
}
