import { prepared, replyUsage, type SessionRow } from '@farhand/db';
import type { EventData, NewEvent, Usage } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';

const COUNTS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

/** Returns the figures that it replaced. */
const saveReplies = prepared<{ sessionId: string; json: string }, Record<keyof Usage, string>>(
  ({ sessionId, json }) => sql`
    with given as (
      select * from json_to_recordset(${json}::json) as given (
        "replyId" text, model text, at timestamptz, input bigint, output bigint, "cacheRead" bigint, "cacheWrite" bigint)),
    saved as (
      insert into ${replyUsage} (session_id, reply_id, model, at, input, output, cache_read, cache_write)
      select ${sessionId}, * from given
      on conflict (session_id, reply_id) do update set input = excluded.input, output = excluded.output,
        cache_read = excluded.cache_read, cache_write = excluded.cache_write)
    select earlier.* from given, lateral (
      select input, output, cache_read as "cacheRead", cache_write as "cacheWrite" from ${replyUsage}
      where session_id = ${sessionId} and reply_id = given."replyId" limit 1) earlier`,
);

/** Returns the session's totals. A reply's later figures replace its earlier ones, and history costs nothing. */
export async function recordUsage(tx: Tx, session: SessionRow, events: NewEvent[]): Promise<Usage> {
  const latest = new Map<string, EventData<'usage'> & { at: string }>();
  for (const { type, at, data } of events) {
    if (type === 'usage' && !data.imported) latest.set(data.replyId, { ...data, at });
  }
  if (latest.size === 0) return session.usage;

  const replies = [...latest.values()];
  const replaced = await saveReplies(tx, { sessionId: session.id, json: JSON.stringify(replies) });
  const totals = { ...session.usage };
  for (const count of COUNTS) {
    for (const reply of replies) totals[count] += reply[count];
    for (const reply of replaced) totals[count] -= Number(reply[count]);
  }
  return totals;
}
