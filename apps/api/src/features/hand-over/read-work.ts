import { events, messages, type SessionRow, sessions, shares } from '@farhand/db';
import { type Ask, GO_ON_PROMPT, maskSecrets } from '@farhand/protocol';
import { and, asc, desc, eq, gt, inArray, isNull, lte, ne, type SQL, sql } from 'drizzle-orm';
import { sessionsSeenBy } from '../../identity/access.ts';
import type { Member } from '../../platform/member.ts';
import type { Tx } from '../../platform/transaction.ts';
import { startingBrief } from '../../session/brief.ts';
import { visibleTo } from '../../session/find.ts';

const MAX_SESSIONS = 20;
const LATEST_REQUESTS = 6;
const LAST_REPLIES = 3;
const MAX_UNSENT = 5;
const MAX_DECISIONS = 20;

/** The part of a session's timeline that belongs to the work. */
export interface Stretch {
  session: SessionRow;
  /** The number of the event at which its conversation was last cleared or changed, or 0. */
  after: number;
  /** When the work left it, if it went on beside the next one, as after a fork. */
  until?: Date;
}

/** A `partial` one is still being written, or broke off. */
export type Reply = { text: string; partial?: boolean };
export type Decision = Pick<Ask, 'title' | 'detail'> & { answer: NonNullable<Ask['answer']> };

export interface Said {
  /** The first request, and then the latest ones. */
  requests: string[];
  /** Some between those are left out. */
  skipsRequests: boolean;
  replies: Reply[];
  /** What the person wrote into earlier briefs. */
  additions: string[];
  /** The brief that the earliest of the sessions began from, which stands for those before it. */
  earlierBrief?: string;
  /** The latest asks that were denied, and questions that were answered. */
  decisions: Decision[];
  skipsDecisions: boolean;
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

/** For a query of sessions: nobody is shut out of it whom this other session is shared with. */
function seenByAllWhoShare(sessionId: string): SQL {
  const isSeen = sessionsSeenBy({ userId: shares.userId });
  return sql`not exists (select from ${shares} where ${shares.sessionId} = ${sessionId} and not ${isSeen})`;
}

async function stretchBefore(
  tx: Tx,
  isQuotable: SQL | undefined,
  { id, launch, createdAt }: SessionRow,
): Promise<Stretch | undefined> {
  const isBefore = launch.follows ? eq(sessions.id, launch.follows) : eq(sessions.successorId, id);
  const [session] = await tx
    .select()
    .from(sessions)
    .where(and(isBefore, isQuotable))
    .orderBy(desc(sessions.createdAt))
    .limit(1);
  return session && { session, after: 0, until: session.successorId === id ? undefined : createdAt };
}

/**
 * This session and those that it went on from, newest first. It ends at a clear, or at one that is hidden from the
 * member or from someone whom this one is shared with, since a hand-over passes its shares on.
 */
export async function stretchesOf(tx: Tx, member: Member, latest: SessionRow): Promise<Stretch[]> {
  const found: Stretch[] = [];
  const isQuotable = and(visibleTo(member), seenByAllWhoShare(latest.id));
  for (let next: Stretch | undefined = { session: latest, after: 0 }; next && found.length < MAX_SESSIONS; ) {
    const after = await lastChangeOfConversation(tx, next);
    found.push({ ...next, after });
    if (after > 0) break;
    next = await stretchBefore(tx, isQuotable, next.session);
  }
  return found;
}

type Entry = Reply & { at: Date; seq: number };

/** A fork or a resume may have copied what an earlier session has too. */
function isSame(one: Entry, other: Entry): boolean {
  return one.text === other.text && one.at.getTime() === other.at.getTime();
}

/** The replies that only `assistant.delta` events hold, newest first. */
function readPartialReplies(tx: Tx, stretch: Stretch, limit: number): Promise<Entry[]> {
  const replyId = sql`${events.data} ->> 'replyId'`;
  const isPiece = sql`${events.type} = 'assistant.delta'`;
  const seq = sql<number>`max(${events.seq})`;
  return tx
    .select({
      text: sql<string>`string_agg(${events.data} ->> 'text', '' order by ${events.seq})`,
      at: sql`max(${events.at})`.mapWith(events.at),
      seq,
      partial: sql<boolean>`true`,
    })
    .from(events)
    .where(and(within(stretch), inArray(events.type, ['assistant.delta', 'assistant.message'])))
    .groupBy(replyId)
    .having(sql`bool_and(${isPiece}) and bool_or(${events.data} ->> 'text' ~ '[^[:space:]]')`)
    .orderBy(desc(seq))
    .limit(limit);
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
    const whole = await tx
      .select({ text, at: events.at, seq: events.seq })
      .from(events)
      .where(and(within(stretch), eq(events.type, type), isOwnProse, ne(text, GO_ON_PROMPT)))
      .orderBy(order(events.seq))
      .limit(limit);
    const partial = type === 'assistant.message' ? await readPartialReplies(tx, stretch, limit) : [];
    const rows = [...whole, ...partial].sort((one, other) => (one.seq - other.seq) * (order === asc ? 1 : -1));
    found.push(...rows.filter((row) => !found.some((other) => isSame(row, other))));
  }
  return found.slice(0, limit);
}

/** Newest first. A task's answer is left out, since it comes as a message. */
async function readDecisions(tx: Tx, stretches: Stretch[]): Promise<Decision[]> {
  const isDecision = sql`(${events.data} -> 'answer' ->> 'decision' = 'deny'
    or (${events.data} ->> 'kind' = 'question' and ${events.data} ->> 'answer' is not null))`;
  const found = new Map<string, Decision>();
  for (const stretch of stretches) {
    if (found.size > MAX_DECISIONS) break;
    const rows = await tx
      .select({ data: events.data })
      .from(events)
      .where(and(within(stretch), eq(events.type, 'ask.state'), isDecision))
      .orderBy(desc(events.seq))
      .limit(MAX_DECISIONS + 1);
    for (const { id, title, detail, answer } of rows.map(({ data }) => data as Ask))
      if (answer) found.set(id, { title, detail, answer });
  }
  return [...found.values()];
}

export async function readSaid(tx: Tx, stretches: Stretch[]): Promise<Said> {
  const [first] = await readEntries(tx, stretches.toReversed(), 'user.message', asc, 1);
  const newest = await readEntries(tx, stretches, 'user.message', desc, LATEST_REQUESTS + 2);
  const later = newest.filter((entry) => first && !isSame(entry, first));
  const replies = await readEntries(tx, stretches, 'assistant.message', desc, LAST_REPLIES);
  const decisions = await readDecisions(tx, stretches);
  const earliest = stretches.at(-1);
  const earlierBrief = earliest?.after === 0 ? startingBrief(earliest.session) : undefined;
  const textOf = ({ text }: Entry): string => maskSecrets(text);
  return {
    requests: (first ? [first, ...later.slice(0, LATEST_REQUESTS).reverse()] : []).map(textOf),
    skipsRequests: later.length > LATEST_REQUESTS,
    replies: replies.reverse().map((reply) => ({ text: textOf(reply), partial: reply.partial })),
    additions: stretches.flatMap(({ session, after }) => (after === 0 && session.launch.addedToBrief) || []).reverse(),
    earlierBrief,
    decisions: decisions.slice(0, MAX_DECISIONS).reverse(),
    skipsDecisions: decisions.length > MAX_DECISIONS,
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
        ne(messages.text, GO_ON_PROMPT),
      ),
    )
    .orderBy(messages.position)
    .limit(MAX_UNSENT);
  return rows.map(({ text }) => maskSecrets(text));
}
