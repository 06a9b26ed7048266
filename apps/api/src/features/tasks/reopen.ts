import { type AskRow, asks } from '@farhand/db';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import { changeAsk } from '../../session/asks/store.ts';
import type { LockedSession } from '../../session/context.ts';

/** Tasks whose answer is this user's, and has not left for the agent. */
export function unsentAnswersOf(userId: string): SQL {
  return sql`(${asks.answeredBy} ->> 'id' = ${userId} and ${asks.delivery} ->> 'state' in ('waiting', 'held'))`;
}

/** An answer is a prompt, so one from a person who may not drive the session is not sent: the task is asked again. */
export const REOPENED: Partial<AskRow> = {
  state: 'open',
  answer: null,
  answeredBy: null,
  delivery: null,
  messageId: null,
  now: false,
  blocked: false,
};

export async function reopenAnswersOf(session: LockedSession, userId: string): Promise<void> {
  const theirs = and(eq(asks.sessionId, session.id), unsentAnswersOf(userId));
  for (const task of await session.tx.select().from(asks).where(theirs)) await changeAsk(session, task, REOPENED);
}
