import { botAccounts } from '@farhand/db';
import { Failure, type TimelineEvent } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { wakeJob } from '../../platform/context.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { readEvents } from '../../timeline/read.ts';
import { currentTurn, findCall, pendingApproval } from '../chat/turn.ts';
import { findLinked, lockAccount } from './accounts.ts';
import { messagesFor } from './chat-messages.ts';
import { loadChatApp } from './client.ts';
import { firstUnplaced, resultsFirst } from './follow-ups.ts';
import { sayIn } from './say.ts';
import { RELAY_JOB } from './wake-relay.ts';

const EVENTS_AT_ONCE = 100;
/** How long a session's news waits for the result of a call that is under way. */
const HOLD_MS = 5000;

async function isInCall(tx: Tx, chatId: string): Promise<boolean> {
  const open = await currentTurn(tx, chatId);
  return Boolean(open && !pendingApproval(open) && findCall(open.turn.steps, ({ output }) => output === undefined));
}

/** The events that can go now, and when to look again if some must wait. */
async function readReady(tx: Tx, chatId: string, after: number): Promise<{ ready: TimelineEvent[]; until?: Date }> {
  // Asked first, so that a call which ends in between has its result among the events.
  const wasInCall = await isInCall(tx, chatId);
  const page = await attempt(readEvents(tx, chatId, { after, limit: EVENTS_AT_ONCE }));
  if (page instanceof Failure) return { ready: [] };
  const news = wasInCall && firstUnplaced(page.items);
  const until = news && new Date(Date.parse(news.at) + HOLD_MS);
  if (!until || until <= new Date()) return { ready: page.items };
  return { ready: page.items.filter(({ seq }) => seq < news.seq), until };
}

/** Puts the new events of an account's chat in the outbox. They commit with its place in the timeline, so each goes once. */
export async function relayChat(ctx: OrgContext, accountId: string): Promise<void> {
  const isThis = eq(botAccounts.id, accountId);
  const linked = await findLinked(ctx, isThis);
  if (!linked) return;
  const { maxCharacters } = await loadChatApp(linked.bot.app);
  for (let mayHaveMore = true; mayHaveMore && !ctx.stopping.aborted; ) {
    mayHaveMore = await transact(ctx, async (tx) => {
      const { chatId, relayedSeq = 0 } = (await lockAccount(tx, accountId)) ?? {};
      if (!chatId) return false;
      const { ready, until } = await readReady(tx, chatId, relayedSeq);
      if (until) wakeJob(ctx, RELAY_JOB, accountId, until);
      if (ready.length === 0) return false;
      for (const event of resultsFirst(ready)) {
        const outgoing = await messagesFor({ linked, tx, chatId, maxCharacters }, event);
        if (outgoing.length > 0) await sayIn(tx, linked, outgoing);
      }
      await tx
        .update(botAccounts)
        .set({ relayedSeq: ready.at(-1)?.seq })
        .where(isThis);
      return true;
    });
  }
}
