import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { bots } from '@farhand/db';
import { sql } from 'drizzle-orm';
import { accessTopic } from '../../identity/access-changes.ts';
import { type InOrg, inBackground, type Platform } from '../../platform/context.ts';
import { onClockJump } from '../../platform/sleep-clock.ts';
import { transact } from '../../platform/transaction.ts';
import { BotConnection } from './hold-connection.ts';
import { claimBot, LEASE_MS, releaseBot } from './hold-lease.ts';
import { botTopic } from './problems.ts';

/** Tells every node of a bot. A job would reach only one, and the bus carries no ids. */
const CHANNEL = 'farhand_bots';
const CLAIM_EVERY_MS = 3000;
/** A node that cannot renew closes its connection well before another may open one. */
const LET_GO_MS = LEASE_MS - CLAIM_EVERY_MS;
/** If Postgres is away, a server stops without releasing its bots, and their leases run out. */
const RELEASE_DEADLINE_MS = 3000;

/** Has one node hold this bot, and the others stand by. */
export function wakeBot(ctx: InOrg, botId: string): void {
  const told = ctx.db.identity.execute(sql`select pg_notify(${CHANNEL}, ${`${ctx.orgId} ${botId}`})`);
  inBackground(ctx, 'waking a bot', told);
}

export async function wakeBots(ctx: InOrg): Promise<void> {
  for (const { id } of await transact(ctx, (tx) => tx.select({ id: bots.id }).from(bots))) wakeBot(ctx, id);
}

/** Makes this node one that may hold bots. Returns what waits, as the server stops, until it has released them. */
export async function holdBots(platform: Platform): Promise<() => Promise<unknown>> {
  const nodeId = randomUUID();
  const known = new Map<string, Promise<void>>();
  await platform.db.identity.$client.listen(CHANNEL, (ids) => {
    const [orgId = '', botId = ''] = ids.split(' ');
    if (known.has(botId) || platform.stopping.aborted) return;
    const holding = holdWhenFree({ ...platform, orgId }, botId, nodeId).finally(() => known.delete(botId));
    known.set(botId, holding);
    inBackground(platform, 'holding a bot', holding);
  });
  return () => Promise.race([Promise.allSettled(known.values()), sleep(RELEASE_DEADLINE_MS, null, { ref: false })]);
}

/** Runs on every node until the bot is removed or the server stops. Only the node with the lease connects. */
async function holdWhenFree(ctx: InOrg, botId: string, nodeId: string): Promise<void> {
  let connection: BotConnection | undefined;
  let closed: Promise<void> | undefined;
  let deadline: NodeJS.Timeout | undefined;
  const letGo = (): void => {
    closed = connection?.close() ?? closed;
    connection = undefined;
  };
  const claimNow = (): void => ctx.bus.wakeHere(botTopic(botId));
  const subscriptions = [
    // The org may have been deleted.
    ctx.bus.subscribe(accessTopic(ctx.orgId), claimNow),
    // After a sleep the connection is dead and may not know it, and the lease has run out although no timer has.
    onClockJump(() => {
      letGo();
      claimNow();
    }),
  ];

  let isAlone = !ctx.bus.otherNodes;
  for await (const _ of ctx.bus.watch(botTopic(botId), CLAIM_EVERY_MS, ctx.stopping)) {
    const letGoAt = performance.now() + LET_GO_MS;
    const bot = await claimBot(ctx, botId, { nodeId, isAlone, connection }).catch((err: unknown) =>
      ctx.log.warn({ err, botId }, 'claiming a bot failed'),
    );
    if (!bot) continue;
    if (bot === 'removed') break;
    isAlone = false;
    clearTimeout(deadline);
    if (bot === 'not_held' || performance.now() >= letGoAt) {
      letGo();
      continue;
    }
    deadline = setTimeout(letGo, letGoAt - performance.now());
    if (connection?.sealedTokens !== bot.sealedTokens) letGo();
    connection ??= new BotConnection(ctx, bot);
  }

  clearTimeout(deadline);
  for (const unsubscribe of subscriptions) unsubscribe();
  letGo();
  await closed;
  await releaseBot(ctx, botId, nodeId);
}
