import { type BotRow, botAccounts, bots, botUpdates } from '@farhand/db';
import { CHAT_APP_LABELS, Failure, MessageText, maskSecrets, storable } from '@farhand/protocol';
import { and, eq, gt, isNotNull, lte } from 'drizzle-orm';
import { BotError, type BotUpdate } from '../../delivery/bots/chat-app.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { unseal } from '../../platform/sealed.ts';
import { transact } from '../../platform/transaction.ts';
import { excerpt } from '../../platform/wording.ts';
import type { OrgContext } from '../../session/context.ts';
import { postChatMessage } from '../chat/post-message.ts';
import { chatOf, findLinked, type Linked, setAccountProblem } from './accounts.ts';
import { clientOf } from './client.ts';
import { codeIn, linkAccount } from './link.ts';
import { handlePress } from './press.ts';
import { problemOf } from './problems.ts';
import { findRepliedTo, replyToSession } from './reply.ts';
import { line, say } from './say.ts';

type UpdateRow = typeof botUpdates.$inferSelect;
type Message = Extract<BotUpdate, { type: 'message' }>;

/** It names neither the org nor the server. */
const HOW_TO_LINK =
  'To use this bot, open Settings > Chat apps in Farhand, choose "Link my account", and send me the code.';
const WRONG_CODE = 'That code is wrong, used or too old: get a new one from Settings > Chat apps in Farhand.';
/** So that a stranger cannot use up what the app lets the bot send. */
const MAX_ANSWERS_PER_MINUTE = 5;

async function handleMessage(
  linked: Linked,
  id: string,
  { text: typed, replyTo, hasAttachment }: Message,
): Promise<void> {
  if (hasAttachment) {
    const remedy = "Send the text alone, or attach the file on the session's page in Farhand.";
    throw new Failure(
      'invalid_request',
      `Nothing was sent: files, pictures and recordings are not passed on. ${remedy}`,
    );
  }
  const text = storable(parseInput(MessageText, typed));
  const { sessionId, askId = null } = replyTo ? await findRepliedTo(linked, replyTo) : {};
  if (sessionId) await replyToSession(linked, { sessionId, askId }, { id, text });
  else await postChatMessage(linked.ctx, await chatOf(linked), { id, text });
}

async function handleForMember(linked: Linked, id: string, update: BotUpdate): Promise<void> {
  const app = CHAT_APP_LABELS[linked.bot.app];
  const blocked = new BotError(
    'blocked',
    `You have blocked the bot in ${app}, so nothing reaches you there. Unblock it.`,
  );
  await setAccountProblem(linked, update.type === 'blocked' ? problemOf(blocked) : null);
  if (update.type === 'message') return handleMessage(linked, id, update);
  if (update.type === 'press') return handlePress(linked, id, update);
  if (update.type === 'missed') {
    const words = excerpt(maskSecrets(update.text), 200);
    throw new Failure('unavailable', `Farhand was away when you wrote "${words}", so nothing was done. Send it again.`);
  }
  if (update.type === 'edit')
    throw new Failure('invalid_request', 'An edit changes nothing that was sent. Send it as a new message.');
}

/** A stranger has no place in the outbox, so this is tried once. */
async function answerStranger(
  ctx: OrgContext,
  bot: BotRow,
  row: UpdateRow,
  update: BotUpdate,
  text: string,
): Promise<void> {
  const { queueId, position, createdAt } = botUpdates;
  const lately = and(
    eq(queueId, row.queueId),
    lte(position, row.position),
    gt(createdAt, new Date(row.createdAt.getTime() - 60_000)),
  );
  if ((await transact(ctx, (tx) => tx.$count(botUpdates, lately))) > MAX_ANSWERS_PER_MINUTE) return;
  await (await clientOf(ctx, bot)).send(update.conversationId, { parts: [{ style: 'text', text }] });
}

async function handle(ctx: OrgContext, bot: BotRow, row: UpdateRow, update: BotUpdate): Promise<void> {
  const { senderId } = update;
  const code = update.type === 'message' ? codeIn(update.text) : undefined;
  const nameOfSender = async (): Promise<string> =>
    (await clientOf(ctx, bot)).nameOf(senderId).catch((err: unknown) => {
      ctx.log.warn({ err, app: bot.app }, "a person's name could not be read");
      return senderId;
    });
  if (code && (await linkAccount(ctx, bot, code, update, nameOfSender))) return;

  const linked = await findLinked(ctx, and(eq(botAccounts.botId, bot.id), eq(botAccounts.externalId, senderId)));
  if (!linked) {
    if (update.type === 'message' || update.type === 'press')
      await answerStranger(ctx, bot, row, update, code ? WRONG_CODE : HOW_TO_LINK);
    return;
  }
  const answer = (text: string): Promise<void> => say(linked, line(`update:${row.id}`, text));
  if (code) return answer(`That code is wrong, used or too old. This account stays linked to ${linked.ctx.name}.`);
  try {
    await handleForMember(linked, row.id, update);
  } catch (err) {
    if (ctx.stopping.aborted) throw err;
    if (!(err instanceof Failure)) ctx.log.error({ err, app: bot.app }, 'handling a message of a chat app failed');
    await answer(
      err instanceof Failure ? err.message : 'The server failed while handling that. Its log has the cause.',
    );
  }
}

/** Handles one person's updates in order. One that a crash cut short runs again, and does nothing twice. */
export async function handleUpdates(ctx: OrgContext, queueId: string): Promise<void> {
  while (!ctx.stopping.aborted) {
    const [next] = await transact(ctx, (tx) =>
      tx
        .select({ row: botUpdates, bot: bots })
        .from(botUpdates)
        .innerJoin(bots, eq(bots.id, botUpdates.botId))
        .where(and(eq(botUpdates.queueId, queueId), isNotNull(botUpdates.sealed)))
        .orderBy(botUpdates.position)
        .limit(1),
    );
    if (!next) return;
    const { row, bot } = next;
    const update = await unseal<BotUpdate>(ctx, row.sealed ?? '');
    try {
      if (update) await handle(ctx, bot, row, update);
    } catch (err) {
      if (!(err instanceof BotError)) throw err;
      ctx.log.warn({ err, app: bot.app }, 'a stranger could not be told how to link');
    }
    await transact(ctx, (tx) => tx.update(botUpdates).set({ sealed: null }).where(eq(botUpdates.id, row.id)));
  }
}
