import { events, messages, type SessionRow, sessions } from '@farhand/db';
import { maskSecrets } from '@farhand/protocol';
import { and, asc, desc, eq, gt, inArray, isNull, lte, type SQL, sql } from 'drizzle-orm';
import type { Member } from '../../platform/member.ts';
import type { Tx } from '../../platform/transaction.ts';
import { visibleTo } from '../../session/find.ts';

const MAX_SESSIONS = 20;
const LATEST_REQUESTS = 6;
const LAST_REPLIES = 3;
const MAX_UNSENT = 5;

/** The part of a session's timeline that belongs to the work. */
export interface Stretch {
  session: SessionRow;
  /** The number of the event at which its conversation was last cleared or changed, or 0. */
  after: number;
  /** When the work left it, if it went on beside the next one, as after a fork. */
  until?: Date;
}

export interface Said {
  /** The first request, and then the latest ones. */
  requests: string[];
  /** Some between those are left out. */
  skipsRequests: boolean;
  replies: string[];
}

function within({ session, after, until }: Stretch): SQL | undefined {
  return and(eq(events.timelineId, session.id), gt(events.seq, after), until && lte(events.at, until));
}

async function lastChangeOfConversation(tx: Tx, stretch: Stretch): Promise<number> {
  const isChange = sql`${events.data} ->> 'from' is not null and ${events.data} ->> 'cause' <> 'fork'`;
  const [last] = await tx
    .select({ seq: events.seq })
    .from(events)
    .where(and(within(stretch), eq(events.type, 'conversation.changed'), isChange))
    .orderBy(desc(events.seq))
    .limit(1);
  return last?.seq ?? 0;
}

async function stretchBefore(
  tx: Tx,
  member: Member,
  { id, launch, createdAt }: SessionRow,
): Promise<Stretch | undefined> {
  const isBefore = launch.follows ? eq(sessions.id, launch.follows) : eq(sessions.successorId, id);
  const [session] = await tx
    .select()
    .from(sessions)
    .where(and(isBefore, visibleTo(member)))
    .orderBy(desc(sessions.createdAt))
    .limit(1);
  return session && { session, after: 0, until: session.successorId === id ? undefined : createdAt };
}

/** This session and those that it went on from, newest first. It ends at a clear, or at one that the member may not see. */
export async function stretchesOf(tx: Tx, member: Member, latest: SessionRow): Promise<Stretch[]> {
  const found: Stretch[] = [];
  for (let next: Stretch | undefined = { session: latest, after: 0 }; next && found.length < MAX_SESSIONS; ) {
    const after = await lastChangeOfConversation(tx, next);
    found.push({ ...next, after });
    if (after > 0) break;
    next = await stretchBefore(tx, member, next.session);
  }
  return found;
}

type Entry = { text: string; at: Date };

/** A fork or a resume may have copied what an earlier session has too. */
function isSame(one: Entry, other: Entry): boolean {
  return one.text === other.text && one.at.getTime() === other.at.getTime();
}

/** Up to `limit` of the agent's own entries, going through the stretches in the order given. */
async function readEntries(
  tx: Tx,
  stretches: Stretch[],
  type: 'user.message' | 'assistant.message',
  order: typeof asc,
  limit: number,
): Promise<Entry[]> {
  const text = sql<string>`${events.data} ->> 'text'`;
  const isOwnProse = sql`${events.data} ->> 'agentId' is null and ${text} !~ '^(/[[:alnum:]:_-]+)?[[:space:]]*$'`;
  const found: Entry[] = [];
  for (const stretch of stretches) {
    if (found.length >= limit) break;
    const rows = await tx
      .select({ text, at: events.at })
      .from(events)
      .where(and(within(stretch), eq(events.type, type), isOwnProse))
      .orderBy(order(events.seq))
      .limit(limit);
    found.push(...rows.filter((row) => !found.some((other) => isSame(row, other))));
  }
  return found.slice(0, limit);
}

export async function readSaid(tx: Tx, stretches: Stretch[]): Promise<Said> {
  const [first] = await readEntries(tx, stretches.toReversed(), 'user.message', asc, 1);
  const newest = await readEntries(tx, stretches, 'user.message', desc, LATEST_REQUESTS + 2);
  const later = newest.filter((entry) => first && !isSame(entry, first));
  const replies = await readEntries(tx, stretches, 'assistant.message', desc, LAST_REPLIES);
  const textOf = ({ text }: Entry): string => maskSecrets(text);
  return {
    requests: (first ? [first, ...later.slice(0, LATEST_REQUESTS).reverse()] : []).map(textOf),
    skipsRequests: later.length > LATEST_REQUESTS,
    replies: replies.reverse().map(textOf),
  };
}

/** The first few messages that still wait for it, or came back, since the last one that it got. */
export async function readUnsent(tx: Tx, sessionId: string): Promise<string[]> {
  const lastDelivered = sql`(select coalesce(max(position), 0) from ${messages} got
    where got.session_id = ${sessionId} and got.state = 'delivered')`;
  const rows = await tx
    .select({ text: messages.text })
    .from(messages)
    .where(
      and(
        eq(messages.sessionId, sessionId),
        inArray(messages.state, ['queued', 'returned']),
        sql`(${messages.state} = 'queued' or ${messages.position} > ${lastDelivered})`,
        isNull(messages.notBefore),
        isNull(messages.askIds),
      ),
    )
    .orderBy(messages.position)
    .limit(MAX_UNSENT);
  return rows.map(({ text }) => maskSecrets(text));
}
