import { type SessionRow, sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, lt, not, type SQL } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { clockJumpedWithin } from '../../platform/sleep-clock.ts';
import { transact } from '../../platform/transaction.ts';
import { formatDuration } from '../../platform/wording.ts';
import type { OrgContext } from '../context.ts';
import { hasScheduledMessage } from '../messages/scheduled.ts';
import { notEnded, ownsProcess } from '../process.ts';
import { withSession } from '../with-session.ts';
import { STOP_DEADLINE_MS } from './stop.ts';
import { endWatch } from './watch.ts';

/** After a laptop wakes, its sessions are not reaped for this share of the idle limit. */
const GRACE_SHARE = 1 / 12;

/**
 * Asks runners to end their idle sessions, other than those that are pinned, wait to continue a turn or are `isBusy`.
 * One on an offline runner is left until that runner can confirm.
 */
export async function reapIdleSessions(ctx: OrgContext, isBusy: SQL): Promise<void> {
  const limitMs = ctx.config.idleSeconds * 1000;
  const graceMs = limitMs * GRACE_SHARE;
  // A server on that laptop slept too, and its link may have lasted.
  if (clockJumpedWithin(graceMs)) return;
  const isIdle: SQL | undefined = and(
    notEnded,
    eq(sessions.state, 'live'),
    eq(sessions.pinned, false),
    not(isBusy),
    not(hasScheduledMessage),
    lt(sessions.lastActiveAt, new Date(Date.now() - limitMs)),
  );
  const idle = await transact(ctx, (tx) => tx.select().from(sessions).where(isIdle));
  const due = idle.filter(({ runnerId }) => {
    const link = ctx.links.online(runnerId);
    return link && Math.abs(Date.now() - link.connectedAt) >= graceMs;
  });
  await Promise.all(due.map((session) => reap(ctx, session)));
}

async function reap(ctx: OrgContext, session: SessionRow): Promise<void> {
  const { id: sessionId, runnerId, lastActiveAt } = session;
  const { idleSeconds } = ctx.config;
  if (!ownsProcess(session)) return endWatch(ctx, session, { reason: 'idle', idleSeconds });
  const answer = await attempt(ctx.links.ask(runnerId, 'session.reap', { sessionId, idleSeconds }, STOP_DEADLINE_MS));
  if (answer instanceof Failure) return ctx.log.warn({ err: answer, sessionId }, 'reap not confirmed');
  if (answer.declined === null) return ctx.log.info({ sessionId }, 'session reaped');

  const text = `Idle for ${formatDuration(idleSeconds)}, but not reaped: ${answer.declined}`;
  // Keyed so that it shows once for each idle spell, not once for each sweep.
  const key = `reap:${lastActiveAt.getTime()}:${answer.declined}`;
  await withSession(ctx, sessionId, async (locked) => {
    if (locked.row.state !== 'ended')
      await locked.append({ type: 'notice', data: { code: 'reap_declined', text } }, key);
  });
}
