import { type MessageRow, messages, preparedRows, type SessionRow } from '@farhand/db';
import type { Message, WaitingFor } from '@farhand/protocol';
import { type SQL, sql } from 'drizzle-orm';
import type { Services, Tx } from '../platform/context.ts';

export const isPending: SQL = sql`${messages.state} in ('queued', 'delivering')`;

const pendingOf = preparedRows(
  messages,
  ({ sessionId }) => sql`session_id = ${sessionId} and ${isPending}
    order by state = 'delivering' desc, now desc, position`,
);

/** The messages still on their way, in the order that they go: one being typed, those sent `now`, the rest. */
export function pendingMessages(tx: Tx, sessionId: string): Promise<MessageRow[]> {
  return pendingOf(tx, { sessionId });
}

/** The one rule for whether a queued message may be typed, which is also what its sender is shown. */
export function waitingFor(
  services: Services,
  session: SessionRow,
  message: MessageRow,
  pending: MessageRow[],
): WaitingFor | null {
  if (message.state !== 'queued') return null;
  if (!services.links.online(session.runnerId)) return 'runner';
  if (session.state === 'starting') return 'starting';
  if (session.hold && !(session.hold === 'turn' && message.now)) return session.hold;
  return pending[0]?.id === message.id ? null : 'earlier';
}

export function presentMessage(
  services: Services,
  session: SessionRow,
  message: MessageRow,
  pending: MessageRow[],
): Message {
  const { id, text, state, reason, createdAt } = message;
  return {
    id,
    text,
    state,
    reason,
    waitingFor: waitingFor(services, session, message, pending),
    sender: { id: message.senderId, name: message.senderName },
    createdAt: createdAt.toISOString(),
  };
}
