import { replyUsage, type SessionRow } from '@farhand/db';
import type { NewEvent, Usage } from '@farhand/protocol';
import { type Column, eq, type SQL, sql } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';

function total(column: Column): SQL<number> {
  return sql`sum(${column})`.mapWith(Number);
}

/** Returns the session's totals. A reply's later figures replace its earlier ones, and history costs nothing. */
export async function recordUsage(tx: Tx, session: SessionRow, events: NewEvent[]): Promise<Usage> {
  const latest = new Map<string, typeof replyUsage.$inferInsert>();
  for (const { type, at, data } of events) {
    if (type === 'usage' && !data.imported)
      latest.set(data.replyId, { ...data, sessionId: session.id, at: new Date(at) });
  }
  if (latest.size === 0) return session.usage;

  await tx
    .insert(replyUsage)
    .values([...latest.values()])
    .onConflictDoUpdate({
      target: [replyUsage.sessionId, replyUsage.replyId],
      set: {
        input: sql`excluded.input`,
        output: sql`excluded.output`,
        cacheRead: sql`excluded.cache_read`,
        cacheWrite: sql`excluded.cache_write`,
      },
    });
  const [totals] = await tx
    .select({
      input: total(replyUsage.input),
      output: total(replyUsage.output),
      cacheRead: total(replyUsage.cacheRead),
      cacheWrite: total(replyUsage.cacheWrite),
    })
    .from(replyUsage)
    .where(eq(replyUsage.sessionId, session.id));
  return totals ?? session.usage;
}
