import { type AskRow, botAccounts, chatSessions, chats, messages, runs } from '@farhand/db';
import { type Ask, AskKind } from '@farhand/protocol';
import { and, arrayContains, eq, exists, or, type SQL, sql } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { askEvent, findAsk, openAsksOf, presentAsk } from '../../session/asks/store.ts';
import type { LockedSession, MemberContext } from '../../session/context.ts';
import { visibleSession } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';
import { serverEvent, tellChat } from '../../timeline/append.ts';
import { isActive } from '../runs/store.ts';
import { changeListening, listen, listeningTo } from '../tools/listen.ts';

/** The chat has a card of this ask, which must not go stale. */
async function noteShown({ tx, id }: LockedSession, chatId: string, askId: string): Promise<void> {
  const openAsks = sql`array_append(array_remove(${chatSessions.openAsks}, ${askId}), ${askId})`;
  await changeListening(tx, { sessionId: id, chatId }, { openAsks });
}

/**
 * For a query of chats. One that is linked to a chat app rings a phone, so it hears only of its own turns and runs. For
 * any other, the person's notifications decide.
 */
function followsAllOf(sessionId: string): SQL {
  return sql`(${chats.sessionId} = ${sessionId} and not exists (select from ${botAccounts} where ${botAccounts.chatId} = ${chats.id})
    or exists (select from ${runs} where ${runs.sessionId} = ${sessionId} and ${runs.chatId} = ${chats.id} and ${isActive}))`;
}

/** An ask shows in the chats that use its session now, that wait for its turn, or that began that turn. */
export async function tellChatsOfNewAsk(session: LockedSession, ask: AskRow): Promise<void> {
  const { tx, id, row } = session;
  const turnId = row.turnId ?? row.lastTurn?.id;
  const sentByChat = and(eq(messages.sessionId, id), eq(messages.chatId, chats.id));
  const isOfThisTurn = or(eq(messages.state, 'queued'), turnId ? eq(messages.turnId, turnId) : undefined);
  const began = exists(tx.select().from(messages).where(and(sentByChat, isOfThisTurn)));
  const concerned = await tx
    .select({ id: chats.id })
    .from(chatSessions)
    .innerJoin(chats, eq(chats.id, chatSessions.chatId))
    .where(
      and(
        listeningTo(id),
        or(followsAllOf(id), chatSessions.awaitsTurn.getSQL(), chatSessions.hearsNextTurn.getSQL(), began),
      ),
    )
    .orderBy(chats.id);
  for (const chat of concerned) await showAsk(session, chat.id, ask);
}

async function showAsk(session: LockedSession, chatId: string, ask: AskRow): Promise<void> {
  await noteShown(session, chatId, ask.id);
  await tellChat(session.tx, chatId, serverEvent(askEvent(ask)));
}

/** Each card of it follows. An answer given through Farhand sets the agent going, so those chats hear how that ends. */
export async function tellChatsOfAskChange(session: LockedSession, ask: AskRow, before: AskRow): Promise<void> {
  const { tx } = session;
  const showing = await tx
    .select({ id: chats.id })
    .from(chatSessions)
    .innerJoin(chats, eq(chats.id, chatSessions.chatId))
    .where(
      and(
        listeningTo(before.sessionId),
        or(followsAllOf(before.sessionId), arrayContains(chatSessions.openAsks, [ask.id])),
      ),
    )
    .orderBy(chats.id);
  const isDismissed = ask.kind === 'error' && !(ask.answer && 'retry' in ask.answer);
  const setsGoing = before.state === 'open' && ask.answeredBy !== null && !isDismissed;
  const isSettled = ask.state !== 'open' && (ask.delivery?.state ?? 'delivered') === 'delivered';
  const changes = {
    ...(setsGoing && { hearsNextTurn: true }),
    ...(isSettled && { openAsks: sql`array_remove(${chatSessions.openAsks}, ${ask.id})` }),
  };
  for (const chat of showing) {
    if (setsGoing || isSettled) await changeListening(tx, { sessionId: before.sessionId, chatId: chat.id }, changes);
    await tellChat(tx, chat.id, serverEvent(askEvent(ask)));
  }
}

/** For a chat that has just taken a session up, and so did not hear of these when they opened. */
export async function tellOpenAsks(session: LockedSession, chatId: string): Promise<void> {
  const [listening] = await session.tx.select().from(chatSessions).where(listeningTo(session.id, chatId));
  if (!listening) return;
  for (const ask of await openAsksOf(session, AskKind.options))
    if (!listening.openAsks.includes(ask.id)) await showAsk(session, chatId, ask);
}

/** For the cards of a result. Those that have changed since it was read are brought up to date in it. */
export async function followShownAsks(ctx: MemberContext, chatId: string, shown: Ask[]): Promise<void> {
  for (const card of shown) {
    await attempt(
      withSession(ctx, card.sessionId, async (session) => {
        await visibleSession(session.tx, ctx, session.id);
        await listen(session, chatId);
        await noteShown(session, chatId, card.id);
        const ask = await findAsk(session, card.id);
        if (ask) Object.assign(card, presentAsk(ask));
      }),
    );
  }
}
