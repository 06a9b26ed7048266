import { type MessageRow, messages, sessions } from '@farhand/db';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import type { LockedSession } from '../context.ts';
import { moveMessages } from './move.ts';

export const OVERTAKEN_REASON = 'Another turn began first.';

/** A message that is to continue a failed turn at a later time. A session has at most one. */
const isScheduled: SQL = sql`${messages.state} = 'queued' and ${messages.notBefore} is not null`;

/** For a query of sessions. */
export const hasScheduledMessage: SQL = sql`exists (select from ${messages} where ${messages.sessionId} = ${sessions.id} and ${isScheduled})`;

/** The same, for its time. A long list of sessions has few that could have one. */
export const scheduledAt: SQL<Date | null> = sql`case when ${sessions.lastTurn}->>'outcome' = 'failed' then
    (select min(${messages.notBefore}) from ${messages} where ${messages.sessionId} = ${sessions.id} and ${isScheduled}) end`.mapWith(
  messages.notBefore,
);

export async function findScheduled({ tx, id }: LockedSession): Promise<MessageRow | undefined> {
  const [message] = await tx
    .select()
    .from(messages)
    .where(and(eq(messages.sessionId, id), isScheduled));
  return message;
}

export async function reschedule({ tx, id }: LockedSession, notBefore: Date): Promise<void> {
  await tx
    .update(messages)
    .set({ notBefore })
    .where(and(eq(messages.sessionId, id), isScheduled));
}

/** The conversation has moved on, so there is no longer a failed turn to continue. */
export async function cancelScheduled(session: LockedSession, reason: string): Promise<void> {
  await moveMessages(session, { from: 'queued', to: 'cancelled', reason, only: isScheduled });
}
