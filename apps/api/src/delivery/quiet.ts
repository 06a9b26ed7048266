import { asks, type SessionRow, sessions } from '@farhand/db';
import type { NotificationKind } from '@farhand/protocol';
import { and, eq, isNotNull } from 'drizzle-orm';
import type { Tx } from '../platform/transaction.ts';
import type { Outcome } from './outbox/channel.ts';
import { type PersonalChannel, wantedKinds } from './settings.ts';

const QUIET_MS = 120_000;

/** While a session's owner counts as present at it: when that ends. */
export function quietUntil({ usedAt }: SessionRow): Date | undefined {
  const until = usedAt && usedAt.getTime() + QUIET_MS;
  return until && until > Date.now() ? new Date(until) : undefined;
}

type About = { kind: NotificationKind; sessionId: string | null; askId?: string };

/** What becomes of a notification that is not to go now, because things have moved on since it was recorded. */
export async function holdBack(
  tx: Tx,
  userId: string,
  channel: PersonalChannel,
  { kind, sessionId, askId }: About,
): Promise<Outcome | undefined> {
  if (!(await wantedKinds(tx, userId))[channel][kind]) return { is: 'obsolete' };
  if (askId) {
    const [open] = await tx
      .select({ session: sessions })
      .from(asks)
      .innerJoin(sessions, eq(sessions.id, asks.sessionId))
      .where(and(eq(asks.id, askId), eq(asks.state, 'open')));
    if (!open) return { is: 'obsolete' };
    const until = quietUntil(open.session);
    return until && { is: 'postponed', until };
  }
  if (kind !== 'turn' || !sessionId) return undefined;
  // The agent has gone on to its next message.
  const isWorking = await tx.$count(sessions, and(eq(sessions.id, sessionId), isNotNull(sessions.turnId)));
  return isWorking ? { is: 'obsolete' } : undefined;
}
