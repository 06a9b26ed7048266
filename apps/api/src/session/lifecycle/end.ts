import { sessions } from '@farhand/db';
import { type EventData, fitEvent, maskAll } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { appendEvents, serverEvent } from '../../timeline/append.ts';
import { settleErrorAsk } from '../asks/error.ts';
import { cancelBlockingAsks } from '../asks/record.ts';
import type { LockedSession } from '../context.ts';
import type { EndEvent } from '../facts.ts';
import { moveMessages } from '../messages/move.ts';
import { endOpenTurn } from '../turns/record.ts';
import { withSessionIn } from '../with-session.ts';
import { noteFailedHandOver } from './failed-hand-over.ts';

/** Ends a session on the server's own evidence. One that has ended already is left as it is. */
export function endSession(session: LockedSession, ending: EventData<'session.ended'>): Promise<void> {
  return recordEnd(session, serverEvent({ type: 'session.ended', data: ending }, 'ended') as EndEvent);
}

/** Closes the session's messages, asks and turn, then records its end as its last event. */
export async function recordEnd(session: LockedSession, event: EndEvent): Promise<void> {
  if (session.row.state === 'ended') return;
  const clean = fitEvent(maskAll(event));
  const { reason, detail, exitCode } = clean.data;
  await session.announce('sessionEnding', clean);
  await moveMessages(session, {
    from: 'delivering',
    to: 'unconfirmed',
    reason: 'The session ended before it confirmed this message.',
  });
  const returned = await moveMessages(session, {
    from: 'queued',
    to: 'returned',
    reason: 'The session ended before this was typed.',
  });
  await noteFailedHandOver(session, returned.length);
  await cancelBlockingAsks(session);
  const cutTurnId = session.row.turnId;
  await endOpenTurn(session, clean.data);
  await settleErrorAsk(session, clean.data);
  if (reason === 'launch_failed' || session.row.pendingHandOver) await unlinkFromPredecessor(session);
  await appendEvents(session.tx, session.id, [event]);
  await session.update({
    state: 'ended',
    activity: 'unknown',
    hold: null,
    program: null,
    settingUp: false,
    pendingHandOver: null,
    endReason: reason,
    endDetail: detail ?? (reason === 'exited' && exitCode != null ? `Exit code ${exitCode}.` : null),
    endedAt: new Date(event.at),
  });
  await session.announce('sessionEnded', clean, cutTurnId);
}

/** The session that this one failed to go on from can be resumed or handed over again, unless it has been deleted. */
async function unlinkFromPredecessor({ ctx, tx, id }: LockedSession): Promise<void> {
  for (const before of await tx.select({ id: sessions.id }).from(sessions).where(eq(sessions.successorId, id)))
    await attempt(
      withSessionIn(ctx, tx, before.id, (session) => session.update({ successorId: null, handedOver: false })),
    );
}
