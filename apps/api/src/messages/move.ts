import { type MessageRow, messages } from '@farhand/db';
import { type EventData, type MessageState, storable } from '@farhand/protocol';
import { and, eq, ne, type SQL } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';
import { followMessages } from '../tasks/follow.ts';
import { appendEvents, happened } from '../timeline/append.ts';

export interface Move {
  from: MessageState;
  to: MessageState;
  reason?: string;
  /** Which of the session's messages in that state. Without it, all. */
  only?: SQL;
}

/** Changes state in one statement, and says so on the timeline. The caller holds the session's lock. */
export async function moveMessages(
  tx: Tx,
  sessionId: string,
  { from, to: state, reason, only }: Move,
): Promise<MessageRow[]> {
  const moved = await tx
    .update(messages)
    .set({ state, reason: reason ? storable(reason) : null, changedAt: new Date() })
    .where(and(eq(messages.sessionId, sessionId), eq(messages.state, from), only))
    .returning();
  await appendEvents(
    tx,
    sessionId,
    moved.map(({ id }) => happened({ type: 'message.state', data: { id, state, reason } })),
  );
  await followMessages(tx, moved, from);
  return moved;
}

/** The runner's evidence outranks whatever the server had concluded, and nothing undoes a delivery. */
export async function recordOutcome(
  tx: Tx,
  sessionId: string,
  { id, state, reason }: EventData<'message.state'>,
): Promise<void> {
  const changed = await tx
    .update(messages)
    .set({ state, reason: reason ?? null, changedAt: new Date() })
    .where(and(eq(messages.sessionId, sessionId), eq(messages.id, id), ne(messages.state, 'delivered')))
    .returning();
  await followMessages(tx, changed, 'evidence');
}
