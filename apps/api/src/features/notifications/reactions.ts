import { randomUUID } from 'node:crypto';
import type { AskRow } from '@farhand/db';
import { type AskKind, type LastTurn, mayStillRun } from '@farhand/protocol';
import { notifyOwner, notifyUser } from '../../delivery/notify.ts';
import { formatDuration } from '../../platform/wording.ts';
import { openAsksOf } from '../../session/asks/store.ts';
import type { LockedSession } from '../../session/context.ts';
import type { EndEvent } from '../../session/facts.ts';
import { findTurn } from '../../session/turns/read.ts';
import { activeRun } from '../runs/store.ts';

const NEEDS: Partial<Record<AskKind, string>> = {
  permission: 'approval needed',
  question: 'a question for you',
  dialog: 'waiting at a dialog',
};

export async function notifyOfAsk(session: LockedSession, { id, kind, number, title, detail }: AskRow): Promise<void> {
  const ask = { key: `ask:${id}`, askId: id };
  if (!detail.error)
    return notifyOwner(session, { ...ask, kind: 'ask', title: NEEDS[kind] ?? `task #${number} for you`, body: title });
  // The session's end is told instead.
  if (detail.agentGone) return;
  // A run that waits for a limit or a login meets it again at each try.
  const run = await activeRun(session);
  if (run && !run.paused && run.waits > 0) return;
  await notifyOwner(session, { ...ask, kind: 'error', title: 'turn failed', body: detail.error.text || title });
}

/** The person believes that they have answered, so they must hear that the agent has not got the answer. */
export async function notifyOfHeldAnswer(
  session: LockedSession,
  { number, title, delivery }: AskRow,
  before: AskRow,
): Promise<void> {
  if (delivery?.state !== 'held' || before.delivery?.state === 'held') return;
  const [key, body] = [`held:${randomUUID()}`, delivery.reason ?? title];
  await notifyOwner(session, { kind: 'ask', key, title: `your answer to task #${number} is held`, body });
}

/** A failure has an ask of its own, whoever interrupted knows, and the turns of a run are told as one, at its end. */
export async function notifyOfTurn(session: LockedSession, { id, outcome }: LastTurn): Promise<void> {
  if (outcome !== 'completed' || (await activeRun(session))?.paused === false) return;
  const body = (await findTurn(session.tx, session.id, id))?.reply ?? session.row.title ?? '';
  await notifyOwner(session, { kind: 'turn', key: `turn:${id}`, title: 'turn finished', body });
}

export function notifyOfTeammate({ ctx, tx, id, row }: LockedSession, body: string): Promise<void> {
  const title = 'A teammate started a session';
  return notifyUser(ctx, tx, row.ownerId, { kind: 'teammate', key: `started:${id}`, title, body, sessionId: id });
}

export async function notifyOfEnd(session: LockedSession, { data }: EndEvent): Promise<void> {
  const { reason, idleSeconds, midTurn, detail } = data;
  const [key, name] = [`end:${session.id}`, session.row.title ?? `The ${session.row.engine} session`];
  if (reason === 'idle') {
    const body = `${name} · Ended after ${idleSeconds ? formatDuration(idleSeconds) : 'a long time'} idle.`;
    await notifyOwner(session, { kind: 'reap', key, title: 'idle session reaped', body });
  }
  const [card] = await openAsksOf(session, ['error']);
  if (reason === 'exited' && card?.detail.error) {
    const body = `${name} · ${card.detail.error.text}`;
    await notifyOwner(session, { kind: 'error', key: `ask:${card.id}`, askId: card.id, title: 'turn failed', body });
  }
  if (reason === 'lost') {
    const title = `session ${mayStillRun(detail) ? 'cut off' : 'lost'}${midTurn ? ' mid-turn' : ''}`;
    const body = `${name} · ${detail ?? 'Its process is gone.'}`;
    await notifyOwner(session, { kind: 'lost', key, askId: card?.id, title, body });
  }
}
