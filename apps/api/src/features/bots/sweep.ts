import { asks, botLinkCodes, botMessages, bots, botUpdates } from '@farhand/db';
import { and, eq, isNull, lt, notExists, sql } from 'drizzle-orm';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { wakeUpdates } from './receive.ts';
import { wakeRelays } from './wake-relay.ts';

const DAY_MS = 86_400_000;
/** Telegram sends an update again for a day at most, and Slack for less. */
const UPDATES_KEPT_MS = 7 * DAY_MS;
/** How long a message can be replied to. */
const MESSAGES_KEPT_MS = 90 * DAY_MS;
/** A rate limit is over in seconds, and nobody would see it in Settings if it went as quickly. */
const RATE_LIMIT_SHOWN_MS = 10 * 60_000;

const ago = (ms: number): Date => new Date(Date.now() - ms);

/** Makes lost wake-ups again, and forgets what is old. */
export async function sweepBots(ctx: OrgContext): Promise<void> {
  const hasBots = await transact(ctx, async (tx) => {
    if ((await tx.$count(bots)) === 0) return false;
    await tx.delete(botLinkCodes).where(lt(botLinkCodes.expiresAt, new Date()));
    await tx.delete(botUpdates).where(and(isNull(botUpdates.sealed), lt(botUpdates.createdAt, ago(UPDATES_KEPT_MS))));
    const stillOpen = tx
      .select()
      .from(asks)
      .where(and(eq(asks.id, botMessages.askId), eq(asks.state, 'open')));
    await tx.delete(botMessages).where(and(lt(botMessages.createdAt, ago(MESSAGES_KEPT_MS)), notExists(stillOpen)));
    const since = ago(RATE_LIMIT_SHOWN_MS).toISOString();
    await tx
      .update(bots)
      .set({ problem: null })
      .where(sql`${bots.problem} ->> 'kind' = 'rate_limited' and ${bots.problem} ->> 'at' < ${since}`);
    return true;
  });
  if (!hasBots) return;
  await wakeUpdates(ctx);
  await wakeRelays(ctx);
}
