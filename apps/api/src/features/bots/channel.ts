import { createHash } from 'node:crypto';
import { asks, type BotMessageRow, botAccounts, botMessages, type OutboxRow } from '@farhand/db';
import { CHAT_APP_LABELS, maskSecrets } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { BotError, type BotMessage } from '../../delivery/bots/chat-app.ts';
import { type NotificationContent, pathOf } from '../../delivery/notify.ts';
import type { Channel, Outcome } from '../../delivery/outbox/channel.ts';
import { holdBack } from '../../delivery/quiet.ts';
import { transact } from '../../platform/transaction.ts';
import { formatDuration } from '../../platform/wording.ts';
import { findAccess } from '../../session/find.ts';
import { labelOf } from '../tools/answer.ts';
import { findLinked, type Linked, lockAccount, setAccountProblem } from './accounts.ts';
import { askCard } from './ask-card.ts';
import type { Card } from './card.ts';
import { clientOf, loadChatApp } from './client.ts';
import { asTypedIn } from './commands.ts';
import { type BotContent, consoleLink } from './content.ts';
import { inMessages, partsOf, proseParts } from './fit.ts';
import { problemOf, setBotProblem } from './problems.ts';
import { line, say } from './say.ts';
import { tapCard } from './tap-card.ts';

const DAY_MS = 86_400_000;
/** A message that is sent later than this says so. */
const LATE_MS = 5 * 60_000;

const GONE: BotMessage = { parts: [{ style: 'own', text: 'This was deleted, or is no longer shared with you.' }] };

/** Which session a notification is of, since a repo may have several. */
async function describeSession({ ctx }: Linked, id: string): Promise<string | undefined> {
  return transact(ctx, async (tx) => {
    const session = (await findAccess(tx, ctx, id))?.session;
    return (
      session && maskSecrets([await labelOf(tx, session), session.name ?? session.title].filter(Boolean).join(': '))
    );
  });
}

/** A notification has the key that the chat's own message of the same thing has, so a person gets one of the two. */
async function contentOf(
  linked: Linked,
  { key, sessionId, content }: OutboxRow,
  maxCharacters: number,
): Promise<BotContent> {
  const stored = content as BotContent | NotificationContent;
  if ('shows' in stored) return stored;
  if (stored.askId) return { shows: 'ask', messageKey: key, askId: stored.askId };
  const where = sessionId && (await describeSession(linked, sessionId));
  const parts = partsOf(
    { style: 'heading', text: stored.title },
    where && { style: 'text', text: where },
    ...proseParts(stored.body),
  );
  const link = consoleLink(linked, pathOf(stored, sessionId));
  const [message = { parts }] = inMessages(parts, { maxCharacters, most: 1, link, alwaysLinks: true });
  return { shows: 'text', messageKey: key, message };
}

async function cardOf(
  linked: Linked,
  row: OutboxRow,
  content: BotContent,
  maxCharacters: number,
): Promise<Card | undefined> {
  if (content.shows === 'ask') return askCard(linked, content.askId, maxCharacters);
  if (content.shows === 'tap') return tapCard(linked, content.chatId, content.tapId, maxCharacters);
  const ageMs = Date.now() - row.createdAt.getTime();
  const age = ageMs > LATE_MS && ({ style: 'own', text: `This is from ${formatDuration(ageMs / 1000)} ago.` } as const);
  return {
    message: { ...content.message, parts: partsOf(...content.message.parts, age) },
    sessionId: row.sessionId ?? undefined,
  };
}

function hashOf(message: BotMessage): string {
  return createHash('sha256').update(JSON.stringify(message)).digest('base64url');
}

async function edit({ ctx, bot, account }: Linked, sent: BotMessageRow, card: Card | undefined): Promise<void> {
  const message = card?.message ?? GONE;
  const shown = hashOf(message);
  if (shown === sent.shown) return;
  await (await clientOf(ctx, bot)).edit(account.conversationId, sent.externalId, message);
  await transact(ctx, (tx) =>
    tx.update(botMessages).set({ shown, sessionId: card?.sessionId }).where(eq(botMessages.id, sent.id)),
  );
}

async function post(
  { ctx, bot, account }: Linked,
  content: BotContent,
  { message, sessionId }: Card,
): Promise<BotMessageRow | undefined> {
  const externalId = await (await clientOf(ctx, bot)).send(account.conversationId, message);
  const askId = content.shows === 'ask' ? content.askId : undefined;
  return transact(ctx, async (tx) => {
    // An answer that is being recorded now either commits first, or finds this message to edit.
    if (askId) await tx.select({ id: asks.id }).from(asks).where(eq(asks.id, askId)).for('share');
    if (!(await lockAccount(tx, account.id))) return undefined;
    const row = {
      accountId: account.id,
      key: content.messageKey,
      externalId,
      shown: hashOf(message),
      sessionId,
      askId,
    };
    return (await tx.insert(botMessages).values(row).onConflictDoNothing().returning())[0];
  });
}

/** Nothing is lost in silence, so a message that the app will not take is followed by a plain one. */
async function sayRefused(linked: Linked, { id, key }: OutboxRow, { message }: Card): Promise<void> {
  if (key.startsWith('refused:')) return;
  const link = message.link ?? consoleLink(linked, linked.account.chatId ? `chats/${linked.account.chatId}` : 'inbox');
  const parts = partsOf({
    style: 'own',
    text: `${CHAT_APP_LABELS[linked.bot.app]} refused a message for you. It is in Farhand.`,
  });
  await say(linked, {
    key: `refused:${id}`,
    content: { shows: 'text', messageKey: `refused:${id}`, message: { parts, link } },
  });
}

/** Sends the row's message, or edits it if the conversation has it already. */
async function show(linked: Linked, row: OutboxRow): Promise<Outcome> {
  const { ctx, account, bot } = linked;
  const { maxCharacters } = await loadChatApp(bot.app);
  const content = await contentOf(linked, row, maxCharacters);
  const isIt = and(eq(botMessages.accountId, account.id), eq(botMessages.key, content.messageKey));
  const [earlier] = await transact(ctx, (tx) => tx.select().from(botMessages).where(isIt));
  const current = (): Promise<Card | undefined> => cardOf(linked, row, content, maxCharacters);
  const notification = content !== row.content && { ...(row.content as NotificationContent), sessionId: row.sessionId };
  if (earlier) {
    // The chat tells more than a notification does, so its words take a notification's place and never the reverse.
    if (!notification || content.shows === 'ask') await edit(linked, earlier, await current());
    return { is: 'obsolete' };
  }

  const held = notification && (await transact(ctx, (tx) => holdBack(tx, ctx.userId, bot.app, notification)));
  if (held) return held;
  const card = await current();
  if (!card) return { is: 'obsolete' };
  const sent = await post(linked, content, card).catch(async (error: unknown) => {
    if (error instanceof BotError && error.kind === 'refused') await sayRefused(linked, row, card);
    throw error;
  });
  await setAccountProblem(linked, null);
  if (bot.problem?.kind === 'unreachable' && bot.connectedAt) await setBotProblem(ctx, bot, null);
  // It may have been answered while it was on its way.
  if (sent && content.shows === 'ask') await edit(linked, sent, await current());
  return { is: 'sent' };
}

async function outcomeOf(linked: Linked, error: BotError): Promise<Outcome> {
  const { ctx, bot } = linked;
  const { kind, message: note, retryAfterMs: afterMs } = error;
  if (kind === 'refused') ctx.log.error({ app: bot.app, note }, 'a chat app refused a message');
  else if (kind === 'blocked') await setAccountProblem(linked, problemOf(error));
  else await setBotProblem(ctx, bot, problemOf(error));
  return kind === 'refused' || kind === 'blocked' ? { is: 'failed', note } : { is: 'retry', note, afterMs };
}

/** One line stands for all that are given up on one day. If it is given up in its turn, another follows. */
async function giveUp(linked: Linked): Promise<Outcome> {
  const inbox = asTypedIn(linked.bot.app, '/inbox');
  const words = `Some messages for you could not be sent for a day, and were dropped. ${inbox} shows what needs you, and Farhand has the rest.`;
  await say(linked, line(`dropped:${new Date().toISOString().slice(0, 10)}`, words));
  return { is: 'failed', note: 'It could not be sent for a day.' };
}

/** For Slack and for Telegram. While the app is away or the tokens are revoked, messages wait for a day, in order. */
export const botChannel: Channel = {
  atOnce: 1,
  retryDelaysMs: [1000, 2000, 5000, 15_000, ...Array(DAY_MS / 30_000).fill(30_000)],
  async send(ctx, row) {
    const linked = await findLinked(ctx, eq(botAccounts.id, row.recipientId));
    if (!linked) return { is: 'obsolete' };
    if (Date.now() - row.createdAt.getTime() > DAY_MS) return giveUp(linked);
    if (linked.bot.problem?.kind === 'revoked') return { is: 'retry', note: linked.bot.problem.text };
    try {
      return await show(linked, row);
    } catch (error) {
      if (error instanceof BotError) return outcomeOf(linked, error);
      throw error;
    }
  },
};
