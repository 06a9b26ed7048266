import { randomUUID } from 'node:crypto';
import { PLAN_BY_KEYS, prepared, timelines } from '@farhand/db';
import { type EventBody, Failure, type NewEvent } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { attempt } from '../platform/attempt.ts';
import type { Tx } from '../platform/context.ts';
import { byFingerprint, insertLines, type Lines, numbered, toLines } from './rows.ts';

/** An event that the server itself records. Give a `key` where the work that records it may be repeated. */
export function happened(body: EventBody, key: string = randomUUID()): NewEvent {
  return { ...body, key: `server:${key}`, at: new Date().toISOString() };
}

export async function createTimeline(tx: Tx): Promise<string> {
  const id = randomUUID();
  await tx.insert(timelines).values({ id });
  return id;
}

const lockTimeline = prepared<{ id: string }, { head: number }>(
  ({ id }) => sql`select head, ${PLAN_BY_KEYS} from ${timelines} where id = ${id} for no key update`,
);

const findStored = prepared<{ fingerprints: string }, { fingerprint: string }>(
  ({ fingerprints }) => sql`select unnest(stored_fingerprints(${fingerprints}::text::uuid[])) as fingerprint`,
);

const insertEvents = prepared<{ id: string } & Lines>((slots) => sql`with ${insertLines(slots.id, slots)} select`);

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

  tx.commitBehind(insertEvents(tx, { id, ...toLines(fresh) }));
  tx.wake(id, numbered(fresh, timeline.head));
  return [...fresh.values()];
}

/** For a session's news. A chat that has just been deleted must not fail it: to a runner, `not_found` means the session is gone. */
export async function tellChat(tx: Tx, chatId: string, event: NewEvent): Promise<void> {
  await attempt(appendEvents(tx, chatId, [event]));
}
