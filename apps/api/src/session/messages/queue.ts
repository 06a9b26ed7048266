import { type MessageRow, messages, prepared, type SessionRow, type Transaction } from '@farhand/db';
import { MAX_QUEUED_BYTES, MAX_QUEUED_MESSAGES, type WaitingFor } from '@farhand/protocol';
import { eq, type SQL, sql } from 'drizzle-orm';
import { TryLater } from '../../platform/rate-limits.ts';
import type { Tx } from '../../platform/transaction.ts';
import type { LockedSession, Services } from '../context.ts';

/** Only a guess: a queue moves when a turn ends or a machine wakes. */
const FULL_RETRY_SECONDS = 30;

export const isPending: SQL = sql`${messages.state} in ('queued', 'delivering')`;
/** The order in which they go: one being typed, those sent `now`, the rest. */
export const queueOrder: SQL = sql`state = 'delivering' desc, now desc, position`;

/** It leaves the text out, so that a long queue costs no more to look at. */
export type QueueEntry = Pick<MessageRow, 'id' | 'state' | 'now' | 'notBefore'>;

const findFirst = prepared<{ sessionId: string }, Omit<QueueEntry, 'notBefore'> & { notBefore: string | null }>(
  ({ sessionId }) => sql`
    select id, state, now, to_json(not_before) #>> '{}' as "notBefore" from ${messages}
    where session_id = ${sessionId} and ${isPending} order by ${queueOrder} limit 1`,
);

/** The message that is being typed, or else the next to go. */
export async function firstInQueue(tx: Transaction, sessionId: string): Promise<QueueEntry | undefined> {
  const [first] = await findFirst(tx, { sessionId });
  return first && { ...first, notBefore: first.notBefore ? new Date(first.notBefore) : null };
}

const measure = prepared<{ sessionId: string }, { count: number; bytes: number }>(
  ({ sessionId }) => sql`
    select count(*)::int as count, coalesce(sum(octet_length(text)), 0)::float as bytes
    from ${messages} where session_id = ${sessionId} and ${isPending}`,
);

/** For a message that someone sends. A run has one at a time and a task one answer, so theirs always fit. */
export async function requireRoomInQueue({ tx, id: sessionId }: LockedSession, text: string): Promise<void> {
  const [{ count, bytes } = { count: 0, bytes: 0 }] = await measure(tx, { sessionId });
  if (count < MAX_QUEUED_MESSAGES && bytes + Buffer.byteLength(text) <= MAX_QUEUED_BYTES) return;
  const limit = `${MAX_QUEUED_MESSAGES} messages or ${MAX_QUEUED_BYTES / 2 ** 20} MiB`;
  throw new TryLater(
    `This session's queue is at its limit of ${limit}, so nothing was sent. Wait for it to move, or cancel some.`,
    FULL_RETRY_SECONDS,
  );
}

/** The one rule for whether a queued message may be typed, which is also what its sender is shown. */
export function waitingFor(
  services: Services,
  session: SessionRow,
  message: QueueEntry,
  first: QueueEntry | undefined,
): WaitingFor | null {
  if (message.state !== 'queued') return null;
  if (message.notBefore && message.notBefore > new Date()) return 'time';
  if (!services.links.online(session.runnerId)) return 'runner';
  if (session.state === 'starting' || session.pendingHandOver) return 'starting';
  if (session.hold && !(session.hold === 'turn' && message.now)) return session.hold;
  return first?.id === message.id ? null : 'earlier';
}

export async function findMessage(tx: Tx, id: string): Promise<MessageRow | undefined> {
  const [message] = await tx.select().from(messages).where(eq(messages.id, id));
  return message;
}
