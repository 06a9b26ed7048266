import { type MessageRow, messages } from '@farhand/db';
import { Failure, type MessageOrigin, type SendMessage, storable } from '@farhand/protocol';
import { audit } from '../../identity/audit.ts';
import { type Member, personOf } from '../../platform/member.ts';
import { noteUse } from '../activity.ts';
import type { LockedSession, MemberContext } from '../context.ts';
import { describeEnd } from '../describe.ts';
import { requireProcess } from '../process.ts';
import { withSessionToDrive } from '../with-session.ts';
import { findMessage, requireRoomInQueue } from './queue.ts';
import { cancelScheduled } from './scheduled.ts';
import { takesMessagesInTurn } from './urgency.ts';

export interface Outgoing extends SendMessage {
  origin: MessageOrigin;
  askIds?: string[];
  notBefore?: Date;
  /** The chat that sends it. */
  chatId?: string;
}

/** Stores a message once, however often its id is repeated. */
export async function queueMessage(
  session: LockedSession,
  sender: Pick<Member, 'userId' | 'name'>,
  outgoing: Outgoing,
): Promise<MessageRow> {
  const { tx, row, id: sessionId } = session;
  const { id, origin, now = false, askIds, notBefore, chatId } = outgoing;
  requireProcess(row);
  const earlier = await findMessage(tx, id);
  if (earlier?.sessionId === sessionId) return earlier;
  if (row.state === 'ended') {
    throw new Failure(
      'session_ended',
      `This session ${describeEnd(row)}, so nothing was sent. Resume it, or start another.`,
    );
  }

  const text = storable(outgoing.text);
  const [message] = await tx
    .insert(messages)
    .values({
      id,
      sessionId,
      senderId: sender.userId,
      senderName: sender.name,
      origin,
      text,
      now: now && (await takesMessagesInTurn(session)),
      askIds,
      notBefore,
      chatId,
    })
    .onConflictDoNothing()
    .returning();
  if (!message) throw new Failure('conflict', 'That id belongs to a message of another session. Make a new one.');
  await session.append({ type: 'message.state', data: { id, state: 'queued', text, sender: personOf(sender) } });
  await audit(tx, sender, 'message.sent', sessionId, { messageId: id, origin });
  await session.update({ lastActiveAt: new Date() });
  return message;
}

/** A member's message. `check` may refuse one that is not a repeat, by throwing. */
export function sendMessage(
  ctx: MemberContext,
  sessionId: string,
  outgoing: Outgoing,
  check?: (session: LockedSession) => Promise<void>,
): Promise<MessageRow> {
  return withSessionToDrive(ctx, sessionId, async (session) => {
    if (!(await findMessage(session.tx, outgoing.id))) {
      await requireRoomInQueue(session, outgoing.text);
      await check?.(session);
      await session.announce('personTookOver', 'someone sent a message');
      await cancelScheduled(session, 'Another message was sent first.');
    }
    await noteUse(session, ctx.userId);
    return queueMessage(session, ctx, outgoing);
  });
}
