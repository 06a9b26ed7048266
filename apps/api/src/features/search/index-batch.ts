import { setImmediate as letOthersRun } from 'node:timers/promises';
import { chats, events, searchBacklog, searchEntries, sessions, timelines } from '@farhand/db';
import type { EventBody } from '@farhand/protocol';
import { eq, inArray, max, sql } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { lockName } from '../../platform/transaction.ts';
import { indexedWordsOf } from './event-text.ts';
import { toVector } from './segments.ts';

/** These bound one transaction, and what it holds in memory. */
const MAX_APPENDS = 500;
const ENOUGH_CHARACTERS = 500_000;
/** Terminals are relayed by this same thread. */
const MAX_BLOCKING_MS = 2;

type Stored = EventBody & { timelineId: string; seq: number; at: string; ownerId: string };

/** Each timeline is held against deletion until its entries are in. */
async function oldestAppends(tx: Tx): Promise<number[]> {
  const oldest = await tx
    .select({ id: searchBacklog.id, size: searchBacklog.size })
    .from(searchBacklog)
    .innerJoin(timelines, eq(timelines.id, searchBacklog.timelineId))
    .orderBy(searchBacklog.id)
    .limit(MAX_APPENDS)
    .for('key share', { of: timelines, skipLocked: true });
  const ids: number[] = [];
  let characters = 0;
  for (const { id, size } of oldest) {
    if (characters >= ENOUGH_CHARACTERS) break;
    ids.push(id);
    characters += size;
  }
  return ids;
}

/** Zero if there is no entry. */
export async function lastPosition(tx: Tx): Promise<number> {
  const [last] = await tx.select({ position: max(searchEntries.position) }).from(searchEntries);
  return last?.position ?? 0;
}

/** Moves the oldest of the backlog into the index. False if there was none. */
export async function indexBatch(tx: Tx, orgId: string): Promise<boolean> {
  await lockName(tx, `farhand.search.${orgId}`);
  const ids = await oldestAppends(tx);
  if (ids.length === 0) return false;
  // The inner order keeps this a look-up by key for each append, even if the planner has no statistics for a new table.
  const stored = await tx.execute<Stored>(sql`
    with taken as (delete from ${searchBacklog} where ${inArray(searchBacklog.id, ids)} returning *)
    select t.timeline_id as "timelineId", coalesce(s.owner_id, c.owner_id) as "ownerId", e.seq, e.at::text, e.type, e.data
    from taken t left join ${sessions} s on s.id = t.timeline_id left join ${chats} c on c.id = t.timeline_id, lateral (
      select seq, at, type, data from ${events}
      where timeline_id = t.timeline_id and seq between t.first_seq and t.last_seq order by seq
    ) e
    where coalesce(s.owner_id, c.owner_id) is not null
    order by t.id, e.seq`);

  const entries = [];
  let position = await lastPosition(tx);
  let yieldAt = performance.now() + MAX_BLOCKING_MS;
  for (const event of stored) {
    const words = indexedWordsOf(event);
    if (words.length === 0) continue;
    position++;
    const { timelineId: id, seq, at, ownerId } = event;
    entries.push({ position, id, seq, at, words: toVector(ownerId, position, words) });
    if (performance.now() < yieldAt) continue;
    await letOthersRun();
    yieldAt = performance.now() + MAX_BLOCKING_MS;
  }
  await tx.execute(sql`
    insert into ${searchEntries} (position, timeline_id, seq, at, words)
    select * from json_to_recordset(${JSON.stringify(entries)}::json)
      as batch (position bigint, id uuid, seq integer, at timestamptz, words tsvector)`);
  return true;
}
