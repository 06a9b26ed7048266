import { messages, type SessionRow, sessions } from '@farhand/db';
import {
  CONVERSATION_CHANGED_REASON,
  mapStrings,
  type NewEvent,
  type Params,
  type ServerMethods,
  storable,
} from '@farhand/protocol';
import { and, eq, isNull, lt } from 'drizzle-orm';
import { isAskReport, recordAskReport } from '../asks/record.ts';
import { deliverSoon } from '../messages/deliver.ts';
import { moveMessages, recordOutcome } from '../messages/move.ts';
import { findMessage } from '../messages/send.ts';
import { notifyOfError } from '../notifications/occasions.ts';
import { type OrgContext, type Tx, transact } from '../platform/context.ts';
import { titleOf } from '../platform/wording.ts';
import { activeRun } from '../runs/store.ts';
import { wakeRun } from '../runs/wake.ts';
import { applyTaskChange } from '../tasks/change.ts';
import { followPrompt } from '../tasks/follow.ts';
import { handOverTasks } from '../tasks/hand-over.ts';
import { appendEvents, happened } from '../timeline/append.ts';
import { closeSession, type EndEvent } from './end.ts';
import { lockRunnersSession } from './find.ts';
import { lastLineOf } from './last-line.ts';
import { recordUsage } from './usage.ts';

/** After one of these, an ended session may have a successor. */
const SUCCESSION_EVENTS = ['session.started', 'session.ended', 'conversation.changed'];

function isEnd(event: NewEvent): event is EndEvent {
  return event.type === 'session.ended';
}

/** A session's row follows from its events, and commits with them and with the runner's cursors. */
export async function recordEvents(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, events, cursors }: Params<ServerMethods, 'events.append'>,
): Promise<void> {
  const { run, repoId } = await transact(ctx, async (tx) => {
    const session = await lockRunnersSession(tx, runnerId, sessionId);
    await nameSenders(tx, sessionId, events);
    const stored = await appendEvents(
      tx,
      sessionId,
      events.filter((event) => !isEnd(event) && !isAskReport(event)),
    );
    for (const report of events.filter(isAskReport)) await recordAskReport(tx, session, report);

    const changes: Partial<SessionRow> = {
      cursors: mapStrings(cursors, storable),
      usage: await recordUsage(tx, session, stored),
    };
    for (const event of stored) {
      Object.assign(changes, changesFrom(event, { ...session, ...changes }));
      await actOn(tx, sessionId, event);
      if (event.type === 'task.requested') await applyTaskChange(tx, session, event.data);
    }
    await tx.update(sessions).set(changes).where(eq(sessions.id, sessionId));

    const end = events.find(isEnd);
    if (end && session.state !== 'ended') await closeSession(tx, session, end);
    return { run: await activeRun(tx, sessionId), repoId: session.repoId };
  });
  if (run) wakeRun(ctx, sessionId);
  if (events.some(({ type }) => type === 'message.state' || type === 'user.message')) deliverSoon(ctx, sessionId);
  if (events.some(({ type }) => SUCCESSION_EVENTS.includes(type))) await handOverTasks(ctx, repoId);
}

const FORK_WARNING =
  'This is a fork, under a new id, and the original conversation is untouched. If that one is still running, both edit the same folder.';

async function actOn(tx: Tx, sessionId: string, { type, at, data }: NewEvent): Promise<void> {
  if (type === 'message.state') await recordOutcome(tx, sessionId, data);
  if (type === 'user.message') await followPrompt(tx, sessionId, data);
  if (type === 'agent.error') await notifyOfError(tx, sessionId, data);
  if (type === 'session.started' && data.continuity === 'forked') {
    await appendEvents(tx, sessionId, [
      happened({ type: 'notice', data: { code: 'conversation_forked', text: FORK_WARNING } }),
    ]);
  }
  if (type === 'conversation.changed' && data.from !== null && !data.messageId) {
    const only = and(lt(messages.createdAt, new Date(at)), isNull(messages.askIds));
    await moveMessages(tx, sessionId, { from: 'queued', to: 'returned', reason: CONVERSATION_CHANGED_REASON, only });
  }
}

/** Only the server knows who sent a message, so a runner's word on it is not taken. */
async function nameSenders(tx: Tx, sessionId: string, events: NewEvent[]): Promise<void> {
  for (const { type, data } of events) {
    if (type !== 'user.message') continue;
    const message = data.messageId ? await findMessage(tx, data.messageId) : undefined;
    data.sender = message?.sessionId === sessionId ? { id: message.senderId, name: message.senderName } : undefined;
  }
}

function changesFrom(event: NewEvent, session: SessionRow): Partial<SessionRow> {
  const isActivity = event.type !== 'notice' && !('imported' in event.data && event.data.imported);
  const line = lastLineOf(event);
  const active = { ...(isActivity && { lastActiveAt: new Date() }), ...(line && { lastLine: storable(line) }) };
  switch (event.type) {
    case 'session.started': {
      const { pid, cwd, conversationId, continuity } = event.data;
      return {
        ...active,
        pid,
        cwd,
        conversationId,
        continuity,
        settingUp: false,
        state: session.state === 'ended' ? 'ended' : 'live',
      };
    }
    case 'setup.started':
      return { ...active, cwd: event.data.cwd, settingUp: session.state !== 'ended' };
    case 'conversation.changed':
      return { ...active, conversationId: event.data.to };
    case 'user.message':
      return { ...active, title: session.title ?? titleOf(event.data.text) };
    default:
      return active;
  }
}
