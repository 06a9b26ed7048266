import { type MessageRow, messages } from '@farhand/db';
import { type EventData, type MessageState, maskSecrets, storable } from '@farhand/protocol';
import { and, eq, ne, type SQL } from 'drizzle-orm';
import { appendEvents, serverEvent } from '../../timeline/append.ts';
import type { LockedSession } from '../context.ts';
import type { MessageCause } from '../facts.ts';
import { eraseSecrets, maySendAgain } from './secrets.ts';

export interface Move {
  from: MessageState;
  to: MessageState;
  reason?: string;
  /** Which of the session's messages in that state. Without it, all. */
  only?: SQL;
}

async function afterChange(session: LockedSession, changed: MessageRow[], cause: MessageCause): Promise<void> {
  for (const message of changed) {
    if (!maySendAgain(message)) await eraseSecrets(session, message);
    await session.announce('messageChanged', message, cause);
  }
}

/** Changes state in one statement, and says so on the timeline. */
export async function moveMessages(
  session: LockedSession,
  { from, to: state, reason, only }: Move,
): Promise<MessageRow[]> {
  const moved = await session.tx
    .update(messages)
    .set({ state, reason: reason ? storable(maskSecrets(reason)) : null, changedAt: new Date() })
    .where(and(eq(messages.sessionId, session.id), eq(messages.state, from), only))
    .returning();
  const events = moved.map(({ id }) => serverEvent({ type: 'message.state', data: { id, state, reason } }));
  await appendEvents(session.tx, session.id, events);
  await afterChange(session, moved, from);
  return moved;
}

/** What the runner reports overrides what the server had concluded, but nothing undoes a delivery. */
export async function recordOutcome(
  session: LockedSession,
  { id, state, reason }: EventData<'message.state'>,
): Promise<void> {
  const changed = await session.tx
    .update(messages)
    .set({ state, reason: reason ?? null, changedAt: new Date() })
    .where(and(eq(messages.sessionId, session.id), eq(messages.id, id), ne(messages.state, 'delivered')))
    .returning();
  await afterChange(session, changed, 'runner');
}
