import { type MessageRow, messages, runners, sessions } from '@farhand/db';
import { OFFLINE_MESSAGE_LIMIT_MS } from '@farhand/protocol';
import { and, eq, isNull, lt } from 'drizzle-orm';
import { clockJumpedWithin } from '../../platform/sleep-clock.ts';
import { transact } from '../../platform/transaction.ts';
import { formatDuration } from '../../platform/wording.ts';
import type { OrgContext } from '../context.ts';
import { withSession } from '../with-session.ts';
import { moveMessages } from './move.ts';

export const STALE_REASON = `The runner was offline for ${formatDuration(OFFLINE_MESSAGE_LIMIT_MS / 1000)}, so this was not typed. Send it again if it still applies.`;

/** A runner was not offline while the server itself slept, so the limit counts again from waking. */
export function staleBefore(): Date {
  return new Date(clockJumpedWithin(OFFLINE_MESSAGE_LIMIT_MS) ? 0 : Date.now() - OFFLINE_MESSAGE_LIMIT_MS);
}

export function isStale(message: MessageRow): boolean {
  return !message.askIds && !message.notBefore && message.changedAt < staleBefore();
}

/** Returns what has waited too long for an offline runner. It runs in each sweep, and before a runner counts as back. */
export async function returnStaleMessages(ctx: OrgContext, runnerId?: string): Promise<void> {
  const only = and(lt(messages.createdAt, staleBefore()), isNull(messages.askIds), isNull(messages.notBefore));
  const waiting = await transact(ctx, (tx) =>
    tx
      .selectDistinct({ id: sessions.id, runnerId: runners.id })
      .from(messages)
      .innerJoin(sessions, eq(sessions.id, messages.sessionId))
      .innerJoin(runners, eq(runners.id, sessions.runnerId))
      .where(
        and(
          eq(messages.state, 'queued'),
          only,
          lt(runners.lastSeenAt, staleBefore()),
          runnerId ? eq(runners.id, runnerId) : undefined,
        ),
      ),
  );
  for (const { id } of waiting.filter((row) => !ctx.links.online(row.runnerId))) {
    await withSession(ctx, id, (session) =>
      moveMessages(session, { from: 'queued', to: 'returned', reason: STALE_REASON, only }),
    );
  }
}
