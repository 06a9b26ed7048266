import { randomUUID } from 'node:crypto';
import type { AskRow } from '@farhand/db';
import { type AskKind, mayStillRun, type NewEvent } from '@farhand/protocol';
import { notifyOwner, notifyUser } from '../../delivery/notify.ts';
import { findEngine } from '../../fleet/runners/engines.ts';
import { formatDuration } from '../../platform/wording.ts';
import type { LockedSession } from '../../session/context.ts';
import type { EndEvent } from '../../session/facts.ts';
import { activeRun } from '../runs/store.ts';

const NEEDS: Partial<Record<AskKind, string>> = {
  permission: 'approval needed',
  question: 'a question for you',
  dialog: 'waiting at a dialog',
};
/** An engine that retries reports the same trouble again and again. */
const ERROR_WINDOW_MS = 300_000;

export function notifyOfAsk(session: LockedSession, { id, kind, number, title }: AskRow): Promise<void> {
  const need = NEEDS[kind] ?? `task #${number} for you`;
  return notifyOwner(session, { kind: 'ask', key: `ask:${id}`, askId: id, title: need, body: title });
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

/** Only an agent has turns, and those of a run are told as one, at its end. */
export async function notifyOfTurn(session: LockedSession): Promise<void> {
  const { runnerId, engine, title } = session.row;
  if (!(await findEngine(session.tx, runnerId, engine)).agent || (await activeRun(session))?.paused === false) return;
  await notifyOwner(session, { kind: 'turn', key: `turn:${randomUUID()}`, title: 'turn finished', body: title ?? '' });
}

export async function notifyOfError(session: LockedSession, { type, data }: NewEvent): Promise<void> {
  if (type !== 'agent.error' || data.imported) return;
  const key = `error:${session.id}:${Math.floor(Date.now() / ERROR_WINDOW_MS)}`;
  await notifyOwner(session, { kind: 'error', key, title: 'the agent hit an error', body: data.text });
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
  if (reason === 'lost') {
    const title = `session ${mayStillRun(detail) ? 'cut off' : 'lost'}${midTurn ? ' mid-turn' : ''}`;
    await notifyOwner(session, { kind: 'lost', key, title, body: `${name} · ${detail ?? 'Its process is gone.'}` });
  }
}
