import { type BotRow, botAccounts, botLinkCodes, bots } from '@farhand/db';
import { Failure, type LinkCode, type LinkRequest, storable } from '@farhand/protocol';
import { and, eq, gt, sql } from 'drizzle-orm';
import type { BotUpdate } from '../../delivery/bots/chat-app.ts';
import { audit } from '../../identity/audit.ts';
import { findMember } from '../../identity/members.ts';
import { getOrg } from '../../identity/orgs.ts';
import { CODE_LETTERS, hashSecret, newTypedCode } from '../../identity/secrets.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext, OrgContext } from '../../session/context.ts';
import { asTypedIn } from './commands.ts';
import { botTopic } from './problems.ts';
import { line, sayIn } from './say.ts';

const LIFETIME_MS = 10 * 60_000;
/** 51 bits, against guesses that each take a message in a chat app. */
const CODE_LENGTH = 12;
const CODE = new RegExp(`^[${CODE_LETTERS}]{${CODE_LENGTH}}$`);

/** The code that this text is, however it was pasted or typed. */
export function codeIn(text: string): string | undefined {
  const letters = text.toUpperCase().replace(/[\s\p{P}`]/gu, '');
  return CODE.test(letters) ? letters : undefined;
}

async function lockBot(tx: Tx, id: string): Promise<BotRow> {
  const [bot] = await tx.select().from(bots).where(eq(bots.id, id)).for('no key update');
  if (!bot) throw new Failure('not_found', 'This org has no bot with that id. GET /v1/bots lists them.');
  return bot;
}

/** It replaces the member's earlier code. */
export function createLinkCode(
  ctx: MemberContext,
  botId: string,
  { timeZone = 'UTC' }: LinkRequest,
): Promise<LinkCode> {
  return transact(ctx, async (tx) => {
    const { app, url } = await lockBot(tx, botId);
    const letters = newTypedCode(CODE_LENGTH);
    const expiresAt = new Date(Date.now() + LIFETIME_MS);
    const row = {
      botId,
      userId: ctx.userId,
      tokenId: ctx.token?.id ?? null,
      hash: hashSecret(letters),
      timeZone,
      expiresAt,
    };
    await tx
      .insert(botLinkCodes)
      .values(row)
      .onConflictDoUpdate({ target: [botLinkCodes.botId, botLinkCodes.userId], set: row });
    const code = letters.replace(/.{4}(?=.)/g, '$&-');
    return { code, url: app === 'telegram' ? `${url}?start=${code}` : url, expiresAt: expiresAt.toISOString() };
  });
}

export function unlinkAccount(ctx: MemberContext, botId: string): Promise<void> {
  return transact(ctx, async (tx) => {
    const { app } = await lockBot(tx, botId);
    await tx.delete(botLinkCodes).where(and(eq(botLinkCodes.botId, botId), eq(botLinkCodes.userId, ctx.userId)));
    const [gone] = await tx
      .delete(botAccounts)
      .where(and(eq(botAccounts.botId, botId), eq(botAccounts.userId, ctx.userId)))
      .returning();
    if (gone) await audit(tx, ctx, 'bot.unlinked', botId, { app, account: gone.name });
    tx.wake(botTopic(botId));
  });
}

/**
 * Spends the code, and links whoever sent it. That ends the member's earlier link, and any that the sender had. False if
 * the code is wrong, spent or too old.
 */
export async function linkAccount(
  ctx: OrgContext,
  bot: BotRow,
  code: string,
  { senderId, conversationId }: BotUpdate,
  nameOfSender: () => Promise<string>,
): Promise<boolean> {
  const { botId, hash, expiresAt } = botLinkCodes;
  const isValid = and(eq(botId, bot.id), eq(hash, hashSecret(code)), gt(expiresAt, new Date()));
  const [found] = await transact(ctx, (tx) => tx.select().from(botLinkCodes).where(isValid));
  const member = found && (await findMember(ctx, { orgId: ctx.orgId, userId: found.userId }));
  if (!member) return false;
  const [name, org] = [storable(await nameOfSender()), await getOrg(ctx)];

  return transact(ctx, async (tx) => {
    await lockBot(tx, bot.id);
    if ((await tx.delete(botLinkCodes).where(isValid).returning()).length === 0) return false;
    const { userId, tokenId, timeZone } = found;
    // The same person linking again keeps their chat, and their cards go on working.
    const isInTheWay = sql`(${botAccounts.userId} = ${userId}) <> (${botAccounts.externalId} = ${senderId})`;
    const earlier = await tx
      .delete(botAccounts)
      .where(and(eq(botAccounts.botId, bot.id), isInTheWay))
      .returning();
    for (const gone of earlier) await audit(tx, member, 'bot.unlinked', bot.id, { app: bot.app, account: gone.name });
    const settings = { tokenId, timeZone, name, conversationId, problem: null };
    const [account] = await tx
      .insert(botAccounts)
      .values({ botId: bot.id, userId, externalId: senderId, ...settings })
      .onConflictDoUpdate({ target: [botAccounts.botId, botAccounts.userId], set: settings })
      .returning();
    if (!account) return false;
    await audit(tx, member, 'bot.linked', bot.id, { app: bot.app, account: name });
    const help = asTypedIn(bot.app, '/help');
    const welcome = `Linked to ${member.name} in ${org.name}. What you write here goes to your Farhand chat, and ${help} lists its commands. Your notifications come here too: reply to one to write to its session.`;
    await sayIn(tx, { ctx: { ...ctx, ...member }, account, bot }, [line(`welcome:${found.hash}`, welcome)]);
    return true;
  });
}
