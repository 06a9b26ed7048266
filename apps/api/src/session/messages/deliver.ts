import { setTimeout as sleep } from 'node:timers/promises';
import { asks, type MessageRow, messages, prepared } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, lte, sql } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { inBackground, wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { mayHaveDroppedBrief } from '../brief.ts';
import type { LockedSession, OrgContext } from '../context.ts';
import { reloadSession } from '../find.ts';
import { withSession } from '../with-session.ts';
import { moveMessages } from './move.ts';
import { findMessage, firstInQueue, waitingFor } from './queue.ts';
import { isStale, STALE_REASON } from './return-stale.ts';

/** A long message is typed at the pace that its engine reads. */
export const TYPING_DEADLINE_MS = 90_000;
/** When the runner holds a message that its last status allowed, a newer status is on its way. */
const RETRY_AFTER_HOLD_MS = 500;
const RETRY_AFTER_FAILURE_MS = 1000;
/** If the database stays away for longer, the message is left to the sweep. */
const MAX_ATTEMPTS = 60;
/** A job's timer may fire early, or on a node whose clock is behind. */
const TIMER_SLACK_MS = 250;

/** Its target is a session whose next message has waited for its time. */
export const DELIVERY_JOB: JobKind = { name: 'delivery', slots: 20 };

const findWaiting = prepared<{ id: string; onlyUrgent: boolean }>(
  ({ id, onlyUrgent }) => sql`
    select id from ${messages} where session_id = ${id} and state = 'queued' and (now or not ${onlyUrgent})
    union all select id from ${asks} where session_id = ${id} and delivery ->> 'state' = 'waiting' and (now or not ${onlyUrgent})`,
);

/** The transactions of a delivery itself, which would otherwise start another without end. */
const ownTransactions = new WeakSet<LockedSession>();

/** Any change may free the next message or answer, so whoever held the session's lock ends with this. */
export async function wakeQueue(session: LockedSession): Promise<void> {
  const { ctx, tx, id, row } = session;
  if (row.state !== 'live' || (row.hold && row.hold !== 'turn') || ownTransactions.has(session)) return;
  if ((await findWaiting(tx, { id, onlyUrgent: row.hold === 'turn' })).length === 0) return;
  tx.afterCommit(`deliver:${id}`, () => inBackground(ctx, 'delivering a message', keepTrying(ctx, id, deliverNext)));
}

/** Moves a session's queue on after a break, from wherever it stood. */
export function recoverSoon(ctx: OrgContext, sessionId: string): void {
  inBackground(ctx, 'recovering a delivery', keepTrying(ctx, sessionId, recoverDelivery));
}

/** The database may have failed with a message claimed, and all behind it would wait. */
async function keepTrying(ctx: OrgContext, sessionId: string, first: typeof deliverNext): Promise<void> {
  for (let attempts = 1, step = first; ; attempts++, step = recoverDelivery) {
    try {
      return await step(ctx, sessionId);
    } catch (err) {
      if (attempts === MAX_ATTEMPTS || (err instanceof Failure && err.code === 'not_found')) throw err;
      if (attempts === 1) ctx.log.warn({ err, sessionId }, 'a delivery failed, and will be tried again');
      await sleep(RETRY_AFTER_FAILURE_MS, undefined, { signal: ctx.stopping });
    }
  }
}

async function claimNext(session: LockedSession): Promise<[MessageRow, string, boolean] | undefined> {
  ownTransactions.add(session);
  await session.announce('beforeDelivery');
  const next = await firstInQueue(session.tx, session.id);
  if (next?.state !== 'queued') return undefined;
  const { ctx, tx, id, row } = session;
  const wait = waitingFor(ctx, row, next, next);
  const dueAt = wait === 'time' && next.notBefore && new Date(next.notBefore.getTime() + TIMER_SLACK_MS);
  if (dueAt) tx.afterCommit(`deliver-at:${id}`, () => wakeJob(ctx, DELIVERY_JOB, id, dueAt));
  if (wait) return undefined;
  const [claim] = await moveMessages(session, { from: 'queued', to: 'delivering', only: eq(messages.id, next.id) });
  return claim && [claim, row.runnerId, await mayHaveDroppedBrief(tx, row)];
}

/** Any number of calls may overlap, since only one can claim a message. */
async function deliverNext(ctx: OrgContext, sessionId: string): Promise<void> {
  const claimed = await withSession(ctx, sessionId, claimNext);
  if (!claimed) return;
  const [claim, runnerId, briefAgain] = claimed;
  const { id: messageId, text, now, origin, createdAt, askIds } = claim;
  // An answer belongs to the session, whichever conversation it is in by now.
  const queuedAt = askIds ? undefined : createdAt.toISOString();
  const message = { sessionId, messageId, text, now, origin, queuedAt, briefAgain: briefAgain || undefined };

  const answer = await attempt(ctx.links.ask(runnerId, 'message.deliver', message, TYPING_DEADLINE_MS));
  if (answer instanceof Failure) return checkClaim(ctx, claim, answer.code === 'runner_offline' ? undefined : answer);
  if (!answer.hold) return;

  await withSession(ctx, sessionId, (session) => {
    ownTransactions.add(session);
    return release(session, claim);
  });
  await sleep(RETRY_AFTER_HOLD_MS, undefined, { signal: ctx.stopping });
  return deliverNext(ctx, sessionId);
}

/** For a claim that the runner is known not to have typed: it waits again, or with a reason goes back to its sender. */
async function release(session: LockedSession, { id, changedAt }: MessageRow, reason?: string): Promise<void> {
  // That is known of one claim, so a later claim of the same message is left alone.
  const only = and(eq(messages.id, id), lte(messages.changedAt, changedAt));
  await moveMessages(session, { from: 'delivering', to: reason ? 'returned' : 'queued', reason, only });
}

/**
 * Decides a delivery that got no clear answer, from the host's journal. If the journal has the message
 * it is never typed again, and its outcome will come as an event. `refusal` is the runner's, if it gave one.
 */
async function checkClaim(ctx: OrgContext, claim: MessageRow, refusal?: Failure): Promise<void> {
  const { id: messageId, sessionId } = claim;
  const { runnerId } = await reloadSession(ctx, sessionId);
  const check = await attempt(ctx.links.ask(runnerId, 'message.check', { sessionId, messageId }, TYPING_DEADLINE_MS));
  if (check instanceof Failure || check.taken) return;
  const reason = refusal?.message ?? (isStale(claim) ? STALE_REASON : undefined);
  await withSession(ctx, sessionId, (session) => release(session, claim, reason));
}

/** It takes the lock, so it sees a claim that a dying node is still committing, and wakes the queue if there is none. */
export async function recoverDelivery(ctx: OrgContext, sessionId: string): Promise<void> {
  const claim = await withSession(ctx, sessionId, async ({ tx }) => {
    const first = await firstInQueue(tx, sessionId);
    return first?.state === 'delivering' ? findMessage(tx, first.id) : undefined;
  });
  if (claim) await checkClaim(ctx, claim);
}
