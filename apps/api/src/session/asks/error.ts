import { randomUUID } from 'node:crypto';
import { asks, type SessionRow, sessions } from '@farhand/db';
import { type EventData, mayStillRun, type TurnError } from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { isUnread } from '../activity.ts';
import type { LockedSession } from '../context.ts';
import { ownsProcess } from '../process.ts';
import { withSessionIn } from '../with-session.ts';
import { changeAsk, openAsk, openAsksOf } from './store.ts';

const TITLES: Record<TurnError['kind'], string> = {
  usage_limit: 'The usage limit is reached',
  rate_limit: 'The model is rate limited',
  auth: 'The agent must sign in again',
  billing: "The agent's account has a billing problem",
  other: 'The turn failed',
};

export function openErrorAsk(
  session: LockedSession,
  turnId: string,
  error: TurnError,
  agentGone?: boolean,
): Promise<void> {
  const detail = { turnId, error, agentGone };
  return openAsk(session, { id: randomUUID(), kind: 'error', title: TITLES[error.kind], detail });
}

async function closeOwn(session: LockedSession): Promise<void> {
  for (const ask of await openAsksOf(session, ['error']))
    await changeAsk(session, ask, { state: 'cancelled', note: 'Another turn has begun.' });
}

/** For a turn that has begun. It also closes the card that a session which this one resumed has left. */
export async function closeErrorAsk(session: LockedSession): Promise<void> {
  const { ctx, tx, row } = session;
  await closeOwn(session);
  for (let next: Pick<SessionRow, 'id' | 'launch'> = row; next.launch.follows; ) {
    const hasCard = sql<boolean>`exists (select from ${asks} a
      where a.session_id = ${next.launch.follows} and a.state = 'open' and a.kind = 'error')`;
    const [before] = await tx
      .select({ id: sessions.id, launch: sessions.launch, lastTurn: sessions.lastTurn, hasCard })
      .from(sessions)
      .where(and(eq(sessions.id, next.launch.follows), eq(sessions.successorId, next.id)));
    if (before?.hasCard) await attempt(withSessionIn(ctx, tx, before.id, closeOwn));
    if (!before || before.lastTurn) return;
    next = before;
  }
}

/** An agent that dies leaves the card of a failed turn that its owner has not seen. Any other end closes it. */
export async function settleErrorAsk(
  session: LockedSession,
  { reason, detail }: EventData<'session.ended'>,
): Promise<void> {
  const { row } = session;
  const hasDied = ownsProcess(row) && (reason === 'exited' || (reason === 'lost' && !mayStillRun(detail)));
  const unseen = hasDied && isUnread(row, row.ownerId) ? row.lastTurn : null;
  const open = await openAsksOf(session, ['error']);
  const kept = open.find((ask) => ask.detail.turnId === unseen?.id);
  for (const ask of open) {
    const left = { detail: { ...ask.detail, continuesAt: undefined, agentGone: true } };
    await changeAsk(session, ask, ask === kept ? left : { state: 'cancelled', note: 'Its session ended.' });
  }
  if (unseen?.error && !kept) await openErrorAsk(session, unseen.id, unseen.error, true);
}

/** Tells whoever reads the error's card that something will try again by itself then, or with undefined that nothing will. */
export async function noteContinuesAt(session: LockedSession, at: Date | undefined): Promise<void> {
  const continuesAt = at?.toISOString();
  for (const ask of await openAsksOf(session, ['error']))
    if (ask.detail.continuesAt !== continuesAt)
      await changeAsk(session, ask, { detail: { ...ask.detail, continuesAt } });
}
