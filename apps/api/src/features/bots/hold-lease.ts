import { type BotRow, bots } from '@farhand/db';
import { and, eq, getTableColumns, sql } from 'drizzle-orm';
import type { InOrg } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import { botTopic } from './problems.ts';

/** By Postgres's clock, which is the one that all nodes share. */
export const LEASE_MS = 12_000;
const lease = sql`make_interval(secs => ${LEASE_MS / 1000})`;
const RELEASED = { heldBy: null, heldUntil: null, connectedAt: null };

export interface Claim {
  nodeId: string;
  /** No other node can be running, so any other's lease is left from before a crash. */
  isAlone: boolean;
  /** The connection that this node has, with the tokens that opened it. */
  connection?: { sealedTokens: string; connectedAt: Date | null };
}

/** Takes or renews the lease, and stores whether the bot is connected. Returns the bot only if this node now holds it. */
export function claimBot(ctx: InOrg, botId: string, claim: Claim): Promise<BotRow | 'not_held' | 'removed'> {
  const { nodeId, isAlone, connection } = claim;
  return transact(ctx, async (tx) => {
    // A node that froze with the row locked would keep the others from taking over.
    await tx.execute(sql`set local idle_in_transaction_session_timeout = '10s'`);
    // A lease that ends too far ahead was given before the clock was set back.
    const isLeased = sql<boolean>`${bots.heldUntil} between clock_timestamp() and clock_timestamp() + 2 * ${lease}`;
    const [bot] = await tx
      .select({ ...getTableColumns(bots), isLeased })
      .from(bots)
      .where(eq(bots.id, botId))
      .for('no key update');
    if (!bot) return 'removed';
    const isOurs = bot.heldBy === nodeId;
    if (bot.problem?.kind === 'revoked') {
      if (isOurs) await tx.update(bots).set(RELEASED).where(eq(bots.id, botId));
      return 'not_held';
    }
    if (bot.isLeased && !isOurs && !isAlone) return 'not_held';

    const connectedAt = connection?.sealedTokens === bot.sealedTokens ? connection.connectedAt : null;
    const hasJustConnected = connectedAt !== null && connectedAt.getTime() !== bot.connectedAt?.getTime();
    // A sender may find the app unreachable while this is connected. A conflict can then only be an earlier holder's.
    const kind = bot.problem?.kind;
    const isMended = kind === 'unreachable' ? hasJustConnected : kind === 'conflict' && connectedAt !== null;
    await tx
      .update(bots)
      .set({
        heldBy: nodeId,
        heldUntil: sql`clock_timestamp() + ${lease}`,
        connectedAt,
        problem: isMended ? null : undefined,
      })
      .where(eq(bots.id, botId));
    return bot;
  });
}

/** Lets another node take the bot at once. */
export async function releaseBot(ctx: InOrg, botId: string, nodeId: string): Promise<void> {
  await transact(ctx, async (tx) => {
    const ours = and(eq(bots.id, botId), eq(bots.heldBy, nodeId));
    const released = await tx.update(bots).set(RELEASED).where(ours).returning({ id: bots.id });
    if (released.length > 0) tx.wake(botTopic(botId));
  });
}
