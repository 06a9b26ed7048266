import { preparedRows, type RunRow, runs, sessions } from '@farhand/db';
import { maskAll, type Run } from '@farhand/protocol';
import { eq, type SQL, sql } from 'drizzle-orm';
import { type Notification, notifyOwner } from '../../delivery/notify.ts';
import type { LockedSession } from '../../session/context.ts';
import { serverEvent, tellChat } from '../../timeline/append.ts';

/** Spelt as in the partial index. */
export const isActive: SQL = sql`${runs.state} in ('running', 'waiting')`;

export function presentRun(run: RunRow): Run {
  const { id, sessionId, title, state, steps, maxSteps, reason, paused, verified, changedNothing } = run;
  return maskAll({ id, sessionId, title, state, steps, maxSteps, reason, paused, verified, changedNothing });
}

const activeOf = preparedRows(runs, ({ sessionId }) => sql`session_id = ${sessionId} and ${isActive}`);

/** For a query of sessions. */
export const hasActiveRun: SQL = sql`exists (select from ${runs} where ${runs.sessionId} = ${sessions.id} and ${isActive})`;

/** A session has at most one. */
export async function activeRun({ tx, id }: LockedSession): Promise<RunRow | undefined> {
  const [run] = await activeOf(tx, { sessionId: id });
  return run;
}

/** Shows where a run stands, on its session's timeline and in the chat that started it. */
export async function showRun(session: LockedSession, run: RunRow): Promise<void> {
  const event = { type: 'run.state', data: presentRun(run) } as const;
  await session.append(event);
  if (run.chatId) await tellChat(session.tx, run.chatId, serverEvent(event));
}

export function describeEnding({ id, state, title, note, reason }: RunRow): Notification {
  const body = [title, note, reason].filter(Boolean).join(' · ');
  return { kind: 'run', key: `run:${id}`, title: `run ${state}`, body };
}

/** The one way that a run changes. Its clock stands still while it waits. */
export async function changeRun(session: LockedSession, run: RunRow, changes: Partial<RunRow>): Promise<RunRow> {
  if (Object.entries(changes).every(([key, value]) => run[key as keyof RunRow] === value)) return run;
  const waitedMs = run.waitingSince ? Date.now() - run.waitingSince.getTime() : 0;
  const clock =
    (changes.state ?? run.state) === 'waiting'
      ? { waitingSince: run.waitingSince ?? new Date() }
      : { waitingSince: null, deadlineAt: new Date(run.deadlineAt.getTime() + waitedMs) };
  await session.tx
    .update(runs)
    .set({ ...changes, ...clock })
    .where(eq(runs.id, run.id));
  const changed = { ...run, ...changes, ...clock };
  if (JSON.stringify(presentRun(changed)) !== JSON.stringify(presentRun(run))) await showRun(session, changed);
  if (changed.state === 'done' || changed.state === 'failed') await notifyOwner(session, describeEnding(changed));
  return changed;
}
