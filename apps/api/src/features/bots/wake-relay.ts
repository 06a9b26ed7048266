import { botAccounts, timelines } from '@farhand/db';
import { eq, gt } from 'drizzle-orm';
import { type InOrg, inBackground, wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { transact } from '../../platform/transaction.ts';
import { botTopic } from './problems.ts';

/** Its target is a linked account. */
export const RELAY_JOB: JobKind = { name: 'bot-relay', slots: 20 };

const RELOAD_MS = 60_000;

/** Wakes the accounts whose chats have events that they have not been sent. */
export async function wakeRelays(ctx: InOrg): Promise<void> {
  const behind = await transact(ctx, (tx) =>
    tx
      .select({ id: botAccounts.id })
      .from(botAccounts)
      .innerJoin(timelines, eq(timelines.id, botAccounts.chatId))
      .where(gt(timelines.head, botAccounts.relayedSeq)),
  );
  for (const { id } of behind) wakeJob(ctx, RELAY_JOB, id);
}

/** Until `signal` aborts, wakes each of the bot's accounts when its chat grows. The node that holds the bot runs this. */
export async function watchChats(ctx: InOrg, botId: string, signal: AbortSignal): Promise<void> {
  let subscriptions: (() => void)[] = [];
  const replace = (next: typeof subscriptions): void => {
    for (const unsubscribe of subscriptions) unsubscribe();
    subscriptions = next;
  };
  for await (const _ of ctx.bus.watch(botTopic(botId), RELOAD_MS, signal)) {
    const reload = transact(ctx, (tx) => tx.select().from(botAccounts).where(eq(botAccounts.botId, botId))).then(
      (accounts) => {
        const wake = (id: string) => (): void => wakeJob(ctx, RELAY_JOB, id);
        replace(accounts.flatMap(({ id, chatId }) => (chatId ? ctx.bus.subscribe(chatId, wake(id)) : [])));
        return wakeRelays(ctx);
      },
    );
    inBackground(ctx, "watching a bot's chats", reload);
    await Promise.allSettled([reload]);
  }
  replace([]);
}
