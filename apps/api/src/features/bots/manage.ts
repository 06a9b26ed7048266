import { randomUUID } from 'node:crypto';
import { type BotRow, botAccounts, bots, outbox } from '@farhand/db';
import { type Bot, type BotTokens, CHAT_APP_LABELS, Failure, type Page } from '@farhand/protocol';
import { and, DrizzleQueryError, eq, type SQL, sql } from 'drizzle-orm';
import { type BotClient, BotError } from '../../delivery/bots/chat-app.ts';
import { retryNow } from '../../delivery/outbox/enqueue.ts';
import { audit } from '../../identity/audit.ts';
import { seal } from '../../platform/sealed.ts';
import { lockName, type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { clientFor, clientOf } from './client.ts';
import { wakeBot } from './hold.ts';
import { botTopic, problemOf } from './problems.ts';

type Identity = Awaited<ReturnType<BotClient['identify']>>;

const noSuchBot = (): Failure => new Failure('not_found', 'There is no such bot.');

async function readBots(tx: Tx, userId: string, where?: SQL): Promise<Bot[]> {
  const rows = await tx
    .select({
      bot: bots,
      own: botAccounts,
      connected: sql<boolean>`coalesce(${bots.connectedAt} is not null and ${bots.heldUntil} > now(), false)`,
      linked: sql<number>`(select count(*)::int from ${botAccounts} linked where linked.bot_id = ${bots.id})`,
    })
    .from(bots)
    .leftJoin(botAccounts, and(eq(botAccounts.botId, bots.id), eq(botAccounts.userId, userId)))
    .where(where)
    .orderBy(bots.app);
  return rows.map(({ bot: { id, app, name, url, problem, createdAt }, own, connected, linked }) => ({
    ...{ id, app, name, url, connected, problem, linked },
    account: own && {
      name: own.name,
      chatId: own.chatId,
      problem: own.problem,
      createdAt: own.createdAt.toISOString(),
    },
    createdAt: createdAt.toISOString(),
  }));
}

async function readBot(tx: Tx, userId: string, id: string): Promise<Bot> {
  const [bot] = await readBots(tx, userId, eq(bots.id, id));
  if (!bot) throw noSuchBot();
  return bot;
}

export async function listBots(ctx: MemberContext): Promise<Page<Bot>> {
  return { items: await transact(ctx, (tx) => readBots(tx, ctx.userId)), next: null };
}

/** Who the tokens say that they are, or what is wrong with them. */
async function identify(client: Promise<BotClient>): Promise<Identity | BotError> {
  try {
    return await (await client).identify();
  } catch (error) {
    if (error instanceof BotError) return error;
    throw error;
  }
}

/** A Slack app has one id in every workspace, but its people differ, and its link names the workspace. */
function isSameBot(bot: BotRow, { externalId, url }: Identity): boolean {
  return bot.externalId === externalId && (bot.app !== 'slack' || bot.url === url);
}

async function deleteBot(tx: Tx, ctx: MemberContext, id: string): Promise<void> {
  const [bot] = await tx.delete(bots).where(eq(bots.id, id)).returning();
  if (!bot) throw noSuchBot();
  await audit(tx, ctx, 'bot.removed', id, { app: bot.app, name: bot.name });
  tx.wake(botTopic(id));
}

/** Another org's row cannot be read, so only the constraint can tell. */
function refuseIfTaken(error: unknown, { app }: BotTokens): never {
  const cause = error instanceof DrizzleQueryError ? (error.cause as { constraint_name?: string }) : undefined;
  if (cause?.constraint_name !== 'bots_app_externalId_unique') throw error;
  const what = `${CHAT_APP_LABELS[app]} ${app === 'slack' ? 'app' : 'bot'}`;
  const why = "and each would get some of the other's messages";
  throw new Failure('conflict', `Another org has this ${what}, ${why}. Remove it there, or make a new ${what}.`);
}

/** New tokens for the same bot keep its links. Those of another bot replace it. */
export async function saveBot(ctx: MemberContext, tokens: BotTokens): Promise<Bot> {
  const { app } = tokens;
  const identity = await identify(clientFor(ctx, tokens));
  if (identity instanceof BotError) {
    const mayPass = identity.kind === 'unreachable' || identity.kind === 'rate_limited';
    throw new Failure(mayPass ? 'unavailable' : 'invalid_request', `Nothing was saved. ${identity.message}`);
  }
  const values = { ...identity, sealedTokens: await seal(ctx, tokens), problem: null };
  const bot = await transact(ctx, async (tx) => {
    await lockName(tx, `bot ${ctx.orgId} ${app}`);
    const [old] = await tx.select().from(bots).where(eq(bots.app, app)).for('no key update');
    if (old && !isSameBot(old, identity)) await deleteBot(tx, ctx, old.id);
    const id = old && isSameBot(old, identity) ? old.id : randomUUID();
    await tx
      .insert(bots)
      .values({ id, app, ...values })
      .onConflictDoUpdate({ target: bots.id, set: values });
    await retryNow(ctx, tx, eq(outbox.channel, app));
    await audit(tx, ctx, 'bot.saved', id, { app, name: identity.name });
    tx.wake(botTopic(id));
    return readBot(tx, ctx.userId, id);
  }).catch((error) => refuseIfTaken(error, tokens));
  wakeBot(ctx, bot.id);
  return bot;
}

export async function testBot(ctx: MemberContext, id: string): Promise<Bot> {
  const [before] = await transact(ctx, (tx) => tx.select().from(bots).where(eq(bots.id, id)));
  if (!before) throw noSuchBot();
  const found = await identify(clientOf(ctx, before));
  // Good tokens do not show that another program has let go of the bot. Only a connection does.
  const lasting = before.problem?.kind === 'conflict' ? undefined : null;
  const change =
    found instanceof BotError ? { problem: problemOf(found) } : { problem: lasting, name: found.name, url: found.url };
  const bot = await transact(ctx, async (tx) => {
    // What was found says nothing of tokens that have been saved since.
    await tx
      .update(bots)
      .set(change)
      .where(and(eq(bots.id, id), eq(bots.sealedTokens, before.sealedTokens)));
    tx.wake(botTopic(id));
    return readBot(tx, ctx.userId, id);
  });
  wakeBot(ctx, id);
  return bot;
}

export function removeBot(ctx: MemberContext, id: string): Promise<void> {
  return transact(ctx, (tx) => deleteBot(tx, ctx, id));
}
