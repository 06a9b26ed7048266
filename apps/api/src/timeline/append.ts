import { createHash, randomUUID } from 'node:crypto';
import { events, searchBacklog, timelines } from '@farhand/db';
import { type EventBody, Failure, fitEvent, type NewEvent } from '@farhand/protocol';
import { eq, sql } from 'drizzle-orm';
import { attempt } from '../platform/attempt.ts';
import type { Tx } from '../platform/context.ts';

/** An event that the server itself records. Give a `key` where the work that records it may be repeated. */
export function happened(body: EventBody, key: string = randomUUID()): NewEvent {
  return { ...body, key: `server:${key}`, at: new Date().toISOString() };
}

export async function createTimeline(tx: Tx): Promise<string> {
  const id = randomUUID();
  await tx.insert(timelines).values({ id });
  return id;
}

function fingerprintOf(timelineId: string, key: string): string {
  return createHash('sha256').update(timelineId).update(key).digest('hex').slice(0, 32);
}

/** Numbers and stores the events whose keys this timeline does not have yet, and returns those. */
export async function appendEvents(tx: Tx, timelineId: string, batch: NewEvent[]): Promise<NewEvent[]> {
  if (batch.length === 0) return [];
  const [timeline] = await tx.select().from(timelines).where(eq(timelines.id, timelineId)).for('no key update');
  if (!timeline) throw new Failure('not_found', 'That timeline has been deleted.');

  const fresh = new Map<string, NewEvent>();
  for (const event of batch) {
    const fingerprint = fingerprintOf(timelineId, event.key);
    if (!fresh.has(fingerprint)) fresh.set(fingerprint, fitEvent(event));
  }
  const stored = await tx
    .select({ fingerprint: events.fingerprint })
    .from(events)
    .where(sql`${events.fingerprint} = any(${`{${[...fresh.keys()]}}`}::uuid[])`);
  for (const { fingerprint } of stored) fresh.delete(fingerprint.replaceAll('-', ''));
  if (fresh.size === 0) return [];

  const rows = [...fresh].map(([fingerprint, { type, at, data }], index) => {
    return { seq: timeline.head + index + 1, fingerprint, type, at, data };
  });
  const json = JSON.stringify(rows);
  await tx.execute(sql`
    with numbered as (update ${timelines} set head = head + ${rows.length} where id = ${timelineId}),
    noted as (
      insert into ${searchBacklog} (timeline_id, first_seq, last_seq, size)
      values (${timelineId}, ${timeline.head + 1}, ${timeline.head + rows.length}, ${json.length}))
    insert into ${events} (timeline_id, seq, fingerprint, type, at, data)
    select ${timelineId}, * from jsonb_to_recordset(${json}::jsonb)
      as batch (seq integer, fingerprint uuid, type text, at timestamptz, data jsonb)`);
  tx.wake(timelineId);
  return [...fresh.values()];
}

/** For a session's news. A chat that has just been deleted must not fail it: to a runner, `not_found` means the session is gone. */
export async function tellChat(tx: Tx, chatId: string, event: NewEvent): Promise<void> {
  await attempt(appendEvents(tx, chatId, [event]));
}
