import { hash, randomUUID } from 'node:crypto';
import { events, PLAN_BY_KEYS, prepared, searchBacklog, timelines } from '@farhand/db';
import { type EventBody, Failure, fitEvent, type NewEvent, type TimelineEvent } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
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

/** It begins as its timeline's id does, so that a batch touches few pages of the index however large that is. */
function fingerprintOf(timelineId: string, key: string): string {
  return timelineId.slice(0, 8) + hash('sha256', timelineId + key).slice(0, 24);
}

const lockTimeline = prepared<{ id: string }, { head: number }>(
  ({ id }) => sql`select head, ${PLAN_BY_KEYS} from ${timelines} where id = ${id} for no key update`,
);

const findStored = prepared<{ fingerprints: string }, { fingerprint: string }>(
  ({ fingerprints }) => sql`select unnest(stored_fingerprints(${fingerprints}::text::uuid[])) as fingerprint`,
);

const insertEvents = prepared<{ id: string; first: number; last: number; json: string; size: number }>(
  ({ id, first, last, json, size }) => sql`
    with numbered as (update ${timelines} set head = ${last} where id = ${id}),
    noted as (insert into ${searchBacklog} (timeline_id, first_seq, last_seq, size) values (${id}, ${first}, ${last}, ${size}))
    insert into ${events} (timeline_id, seq, fingerprint, type, at, data)
    select ${id}, * from jsonb_to_recordset(${json}::jsonb)
      as batch (seq integer, fingerprint uuid, type text, at timestamptz, data jsonb)`,
);

/** As Postgres gives it back. */
function toMilliseconds(at: string): string {
  return at.length === 24 ? at : new Date(at).toISOString();
}

/** Each key's first event, made storable. */
export function byFingerprint(timelineId: string, batch: NewEvent[]): Map<string, NewEvent> {
  const fitted = new Map<string, NewEvent>();
  for (const event of batch) {
    const fingerprint = fingerprintOf(timelineId, event.key);
    if (!fitted.has(fingerprint)) fitted.set(fingerprint, fitEvent(event));
  }
  return fitted;
}

type Row = { seq: number; fingerprint: string; type: string; at: string; data: unknown };

export function toRows(fitted: Map<string, NewEvent>, first: number): Row[] {
  return Array.from(fitted, ([fingerprint, { type, at, data }], index) => {
    return { seq: first + index, fingerprint, type, at: toMilliseconds(at), data };
  });
}

/** Numbers and stores the events whose keys this timeline does not have yet, and returns those. */
export async function appendEvents(tx: Tx, id: string, batch: NewEvent[]): Promise<NewEvent[]> {
  if (batch.length === 0) return [];
  const fresh = byFingerprint(id, batch);
  // Two statements, so that the second sees what the lock's last holder stored.
  const [[timeline], stored] = await Promise.all([
    lockTimeline(tx, { id }),
    findStored(tx, { fingerprints: `{${[...fresh.keys()]}}` }),
  ]);
  if (!timeline) throw new Failure('not_found', 'That timeline has been deleted.');
  for (const { fingerprint } of stored) fresh.delete(fingerprint.replaceAll('-', ''));
  if (fresh.size === 0) return [];

  const first = timeline.head + 1;
  const rows = toRows(fresh, first);
  const json = JSON.stringify(rows);
  tx.commitBehind(insertEvents(tx, { id, first, last: timeline.head + rows.length, json, size: json.length }));
  tx.wake(
    id,
    rows.map(({ seq, type, at, data }) => ({ seq, type, at, data }) as TimelineEvent),
  );
  return [...fresh.values()];
}

/** For a session's news. A chat that has just been deleted must not fail it: to a runner, `not_found` means the session is gone. */
export async function tellChat(tx: Tx, chatId: string, event: NewEvent): Promise<void> {
  await attempt(appendEvents(tx, chatId, [event]));
}
