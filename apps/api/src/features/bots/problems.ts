import { type BotRow, bots } from '@farhand/db';
import type { BotProblem } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import type { BotError } from '../../delivery/bots/chat-app.ts';
import type { InOrg } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';

/** Woken when a bot, its tokens, or the chats of its accounts have changed. */
export function botTopic(botId: string): string {
  return `bot:${botId}`;
}

export function problemOf({ kind, message }: BotError): BotProblem {
  return { kind: kind === 'refused' ? 'unreachable' : kind, text: message, at: new Date().toISOString() };
}

/** What Settings shows of a bot. What was found with tokens that have since been replaced is dropped. */
export async function setBotProblem(ctx: InOrg, bot: BotRow, problem: BotProblem | null): Promise<void> {
  await transact(ctx, async (tx) => {
    await tx
      .update(bots)
      .set({ problem })
      .where(and(eq(bots.id, bot.id), eq(bots.sealedTokens, bot.sealedTokens)));
    if (problem?.kind === 'revoked') tx.wake(botTopic(bot.id));
  });
}
