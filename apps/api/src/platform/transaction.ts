import type { Transaction } from '@farhand/db';
import type { TimelineEvent } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import type { InOrg } from './context.ts';
import { changedTopic } from './org-changes.ts';

export type Tx = Transaction & {
  /** After the commit, wakes whoever watches this topic, with the events that were appended, if any. */
  wake(topic: string, appended?: TimelineEvent[]): void;
  /** After the commit, runs this once for each key. The transaction's caller waits for it, but is not failed by it. */
  afterCommit(key: string, work: () => unknown): void;
};

/** One transaction in the context's org. If it is rolled back, nobody is woken. */
export async function transact<Value>(ctx: InOrg, work: (tx: Tx) => Promise<Value>): Promise<Value> {
  const topics = new Map<string, TimelineEvent[]>();
  const later = new Map<string, () => unknown>();
  const wake: Tx['wake'] = (topic, appended = []) => void topics.set(topic, (topics.get(topic) ?? []).concat(appended));
  const afterCommit: Tx['afterCommit'] = (key, next) => void later.set(key, next);
  const value = await ctx.db.withOrg(ctx.orgId, async (tx) => {
    const result = await work(Object.assign(tx, { wake, afterCommit }));
    if (tx.hasWritten) wake(changedTopic(ctx.orgId));
    return result;
  });

  for (const [topic, appended] of topics) ctx.bus.wake(topic, appended);
  for (const [key, next] of later) {
    try {
      await next();
    } catch (err) {
      ctx.log.error({ err, key }, 'work after a commit failed, and is left to the sweep');
    }
  }
  return value;
}

/** For what has no row to lock. Transactions that take the same name go one at a time from here to their end. */
export async function lockName(tx: Transaction, name: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`);
}
