import { setTimeout as sleep } from 'node:timers/promises';
import { type BotRow, botAccounts } from '@farhand/db';
import { eq } from 'drizzle-orm';
import { BotError } from '../../delivery/bots/chat-app.ts';
import type { InOrg } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import { clientOf } from './client.ts';
import { receiveUpdate } from './receive.ts';

/** Less than the time for which updates are kept, so that each one which did arrive is known. */
const LOOK_BACK_MS = 4 * 86_400_000;
const TRIES = 3;
const RETRY_MS = 5000;

/** Takes in what members wrote while no node was connected, such as while the laptop slept. */
export async function catchUp(ctx: InOrg, bot: BotRow, signal: AbortSignal): Promise<void> {
  const client = await clientOf(ctx, bot);
  if (!client.readSince) return;
  const accounts = await transact(ctx, (tx) => tx.select().from(botAccounts).where(eq(botAccounts.botId, bot.id)));
  for (const { conversationId, createdAt } of accounts) {
    const since = new Date(Math.max(createdAt.getTime(), Date.now() - LOOK_BACK_MS));
    for (let tries = 0; tries < TRIES && !signal.aborted; tries++) {
      try {
        for (const update of await client.readSince(conversationId, since)) await receiveUpdate(ctx, bot.id, update);
        break;
      } catch (err) {
        if (!(err instanceof BotError)) throw err;
        ctx.log.warn({ err, botId: bot.id }, 'reading what was written to a bot while it was away failed');
        if (err.kind !== 'rate_limited' && err.kind !== 'unreachable') break;
        await Promise.allSettled([sleep(err.retryAfterMs ?? RETRY_MS, undefined, { signal })]);
      }
    }
  }
}
