import { messages } from '@farhand/db';
import {
  CONVERSATION_CHANGED_REASON,
  mapStrings,
  type NewEvent,
  type Params,
  type ServerMethods,
  storable,
} from '@farhand/protocol';
import { and, isNull, lt } from 'drizzle-orm';
import { appendEvents } from '../../timeline/append.ts';
import { isAskReport, recordAskReport } from '../asks/record.ts';
import type { LockedSession, OrgContext } from '../context.ts';
import type { EndEvent } from '../facts.ts';
import { recordEnd } from '../lifecycle/end.ts';
import { moveMessages, recordOutcome } from '../messages/move.ts';
import { findMessage } from '../messages/queue.ts';
import { reactToTurns, recordTurns } from '../turns/record.ts';
import { withRunnersSession } from '../with-session.ts';
import { progressAfter } from './progress.ts';

const FORK_WARNING =
  'This is a fork, under a new id, and the original conversation is untouched. If that one is still running, both edit the same folder.';

function isEnd(event: NewEvent): event is EndEvent {
  return event.type === 'session.ended';
}

/** A session's row follows from its events, and commits with them and with the runner's cursors. */
export function recordEvents(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, events, cursors, readings }: Params<ServerMethods, 'events.append'>,
): Promise<void> {
  return withRunnersSession(ctx, runnerId, sessionId, async (session) => {
    await nameSenders(session, events);
    const toStore = events.filter((event) => !isEnd(event) && !isAskReport(event));
    const stored = await appendEvents(session.tx, sessionId, toStore);
    await recordTurns(session, stored);
    for (const report of events.filter(isAskReport)) await recordAskReport(session, report);
    for (const event of stored) {
      await apply(session, event);
      await session.announce('eventStored', event);
    }
    await Promise.all([
      session.update({ ...progressAfter(session.row, stored), ...mapStrings({ cursors, readings }, storable) }),
      session.announce('batchStored', stored),
    ]);
    const end = events.find(isEnd);
    await (end ? recordEnd(session, end) : reactToTurns(session, stored));
  });
}

async function apply(session: LockedSession, { type, at, data }: NewEvent): Promise<void> {
  const hasEnded = session.row.state === 'ended';
  if (type === 'message.state') await recordOutcome(session, data);
  if (type === 'setup.started') await session.update({ cwd: data.cwd, settingUp: !hasEnded });
  if (type === 'session.started') {
    const { pid, cwd, conversationId, continuity } = data;
    await session.update({
      pid,
      cwd,
      conversationId,
      continuity,
      settingUp: false,
      state: hasEnded ? 'ended' : 'live',
    });
    if (continuity === 'forked')
      await session.append({ type: 'notice', data: { code: 'conversation_forked', text: FORK_WARNING } });
  }
  if (type === 'folder.changed') await session.update({ cwd: data.cwd });
  if (type === 'conversation.changed') {
    await session.update({ conversationId: data.to });
    if (data.from === null || data.messageId) return;
    const only = and(lt(messages.createdAt, new Date(at)), isNull(messages.askIds));
    await moveMessages(session, { from: 'queued', to: 'returned', reason: CONVERSATION_CHANGED_REASON, only });
  }
}

/** Only the server knows who sent a message, so a runner's word on it is not taken. */
async function nameSenders({ tx, id }: LockedSession, events: NewEvent[]): Promise<void> {
  for (const { type, data } of events) {
    if (type !== 'user.message') continue;
    const message = data.messageId ? await findMessage(tx, data.messageId) : undefined;
    data.sender = message?.sessionId === id ? { id: message.senderId, name: message.senderName } : undefined;
  }
}
