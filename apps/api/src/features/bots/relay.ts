import { botAccounts } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { readEvents } from '../../timeline/read.ts';
import { findLinked, lockAccount } from './accounts.ts';
import { messagesFor } from './chat-messages.ts';
import { loadChatApp } from './client.ts';
import { sayIn } from './say.ts';

const EVENTS_AT_ONCE = 100;

/** Puts the new events of an account's chat in the outbox. They commit with its place in the timeline, so each goes once. */
export async function relayChat(ctx: OrgContext, accountId: string): Promise<void> {
  const isThis = eq(botAccounts.id, accountId);
  const linked = await findLinked(ctx, isThis);
  if (!linked) return;
  const { maxCharacters } = await loadChatApp(linked.bot.app);
  for (let hasMore = true; hasMore && !ctx.stopping.aborted; ) {
    hasMore = await transact(ctx, async (tx) => {
      const { chatId, relayedSeq } = (await lockAccount(tx, accountId)) ?? {};
      if (!chatId) return false;
      const page = await attempt(readEvents(tx, chatId, { after: relayedSeq, limit: EVENTS_AT_ONCE }));
      if (page instanceof Failure || page.items.length === 0) return false;
      for (const event of page.items) {
        const outgoing = await messagesFor({ linked, tx, chatId, maxCharacters }, event);
        if (outgoing.length > 0) await sayIn(tx, linked, outgoing);
      }
      await tx
        .update(botAccounts)
        .set({ relayedSeq: page.items.at(-1)?.seq })
        .where(isThis);
      return page.next !== null;
    });
  }
}
