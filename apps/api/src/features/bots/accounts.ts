import { type BotAccountRow, type BotRow, botAccounts, bots, chats } from '@farhand/db';
import { type BotProblem, Failure } from '@farhand/protocol';
import { eq, type SQL } from 'drizzle-orm';
import { identifyCredential } from '../../identity/sign-in/credential.ts';
import { attempt } from '../../platform/attempt.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext, OrgContext } from '../../session/context.ts';
import { createTimeline } from '../../timeline/append.ts';
import { botTopic } from './problems.ts';

/** A linked account, with the rights that its member has now. */
export interface Linked {
  ctx: MemberContext;
  account: BotAccountRow;
  bot: BotRow;
}

/** An account whose member has left, or whose token has expired, is unlinked here. */
export async function findLinked(ctx: OrgContext, which: SQL | undefined): Promise<Linked | undefined> {
  const [found] = await transact(ctx, (tx) =>
    tx
      .select({ account: botAccounts, bot: bots })
      .from(botAccounts)
      .innerJoin(bots, eq(bots.id, botAccounts.botId))
      .where(which),
  );
  if (!found) return undefined;
  const { id, userId, tokenId } = found.account;
  const member = await attempt(identifyCredential(ctx, { orgId: ctx.orgId, userId, tokenId: tokenId ?? undefined }));
  if (!(member instanceof Failure)) return { ...found, ctx: { ...ctx, ...member } };
  await transact(ctx, (tx) => tx.delete(botAccounts).where(eq(botAccounts.id, id)));
  return undefined;
}

/** Holds off an unlink until this transaction ends. Undefined if one came first. */
export async function lockAccount(tx: Tx, id: string): Promise<BotAccountRow | undefined> {
  const [account] = await tx.select().from(botAccounts).where(eq(botAccounts.id, id)).for('no key update');
  return account;
}

/** The chat that its messages are turns of. A new one follows one that was deleted. */
export async function chatOf({ ctx, account }: Linked): Promise<string> {
  if (account.chatId) return account.chatId;
  return transact(ctx, async (tx) => {
    const chatId = await createTimeline(tx);
    await tx.insert(chats).values({ id: chatId, ownerId: ctx.userId, timeZone: account.timeZone });
    await tx.update(botAccounts).set({ chatId, relayedSeq: 0 }).where(eq(botAccounts.id, account.id));
    tx.wake(botTopic(account.botId));
    return chatId;
  });
}

export async function setAccountProblem({ ctx, account }: Linked, problem: BotProblem | null): Promise<void> {
  if (!problem && !account.problem) return;
  await transact(ctx, (tx) => tx.update(botAccounts).set({ problem }).where(eq(botAccounts.id, account.id)));
}
