import { repos, type SessionRow, sessions } from '@farhand/db';
import { Failure, type Person, shortId } from '@farhand/protocol';
import { and, eq, isNotNull } from 'drizzle-orm';
import { findEngine } from '../../fleet/runners/engines.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import { changeAsk, openAsksOf } from '../../session/asks/store.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { liveSessionsOf, reloadSession } from '../../session/find.ts';
import { stopProcess } from '../../session/lifecycle/stop.ts';
import { moveMessages } from '../../session/messages/move.ts';
import { cancelScheduled } from '../../session/messages/scheduled.ts';
import { notEnded } from '../../session/process.ts';
import { withSession, withSessionIn } from '../../session/with-session.ts';
import { endRun } from '../runs/pause-and-end.ts';

const REASON = 'The work was handed over to another agent.';

/** Says where the work went, and calls off whatever would have had the old agent go on with it. */
async function release(before: LockedSession, next: SessionRow, by: Person): Promise<SessionRow> {
  const { label } = await findEngine(before.tx, next.runnerId, next.engine);
  const text = `${by.name} handed this work over to ${label} session ${shortId(next.id)}, with a brief.`;
  await before.append({ type: 'notice', data: { code: 'handed_over', text, sessionId: next.id } }, `to:${next.id}`);
  for (const ask of await openAsksOf(before, ['error']))
    await changeAsk(before, ask, { state: 'cancelled', note: REASON });
  if (before.row.successorId !== next.id) return before.row;
  await endRun(before, { state: 'stopped', reason: REASON });
  await cancelScheduled(before, REASON);
  await moveMessages(before, { from: 'queued', to: 'returned', reason: REASON });
  return before.row;
}

/** Says where the work came from. `before` is undefined if it has been deleted. */
async function noteOrigin(next: LockedSession, before: SessionRow | undefined, by: Person): Promise<void> {
  const from =
    before &&
    ` from ${(await findEngine(next.tx, before.runnerId, before.engine)).label} session ${shortId(before.id)}`;
  const isWatched = before?.watching && before.successorId !== next.id;
  const text = `${by.name} handed this work over${from ?? ''}.${isWatched ? ' Farhand only watches that one, and cannot stop it.' : ''}`;
  const { brief } = next.row.launch;
  await next.append({ type: 'notice', data: { code: 'handed_over_from', text, sessionId: before?.id, brief } });
}

/** Makes it the primary in place of the old one, and lets its messages go. */
function takeOver(ctx: OrgContext, { id, repoId }: SessionRow, before: SessionRow | undefined): Promise<void> {
  return transact(ctx, async (tx) => {
    await tx.select({ id: repos.id }).from(repos).where(eq(repos.id, repoId)).for('no key update');
    const primary = (await liveSessionsOf(tx, repoId)).find(({ isPrimary }) => isPrimary);
    const isShell = primary !== undefined && primary.id === before?.id;
    if (isShell) await withSessionIn(ctx, tx, primary.id, (shell) => shell.update({ isPrimary: false }));
    const becomesPrimary = isShell || (before?.isPrimary && !primary);
    await withSessionIn(ctx, tx, id, async (next) => {
      if (next.row.pendingHandOver) await noteOrigin(next, before, next.row.pendingHandOver);
      await next.update({ pendingHandOver: null, isPrimary: becomesPrimary || undefined });
    });
  });
}

/** What is left to do once the new agent has launched. It is safe to repeat. */
export async function finishHandOver(ctx: OrgContext, id: string): Promise<void> {
  const next = await reloadSession(ctx, id);
  const { pendingHandOver: by, launch } = next;
  if (!by || !launch.follows || next.state === 'ended') return;
  const found = await attempt(withSession(ctx, launch.follows, (session) => release(session, next, by)));
  // It may have been deleted meanwhile.
  if (found instanceof Failure && found.code !== 'not_found') throw found;
  const before = found instanceof Failure ? undefined : found;
  if (before?.successorId === id && before.state !== 'ended')
    await stopProcess(ctx, { userId: by.id, name: by.name }, before, { handedOverTo: id });
  await takeOver(ctx, next, before);
}

/** Those that a lost link or a restart of the server cut short. */
export async function finishHandOvers(ctx: OrgContext): Promise<void> {
  const isCutShort = and(notEnded, eq(sessions.state, 'live'), isNotNull(sessions.pendingHandOver));
  for (const { id, runnerId } of await transact(ctx, (tx) => tx.select().from(sessions).where(isCutShort))) {
    const failure = ctx.links.online(runnerId) && (await attempt(finishHandOver(ctx, id)));
    if (failure instanceof Failure) ctx.log.warn({ err: failure, sessionId: id }, 'hand-over not finished');
  }
}
