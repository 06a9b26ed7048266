import { type AskRow, asks, runners, type SessionRow, sessions } from '@farhand/db';
import type { NewEvent } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { findMember } from '../../identity/members.ts';
import { attempt } from '../../platform/attempt.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import { isUnfinishedTask } from '../../session/asks/find.ts';
import { askEvent, changeAsk } from '../../session/asks/store.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { findAccess, liveSessionsOf } from '../../session/find.ts';
import { withSession, withSessionIn } from '../../session/with-session.ts';
import { REOPENED } from './reopen.ts';
import { unfinishedTasks } from './store.ts';

function resumes(next: SessionRow, { engine, conversationId }: SessionRow): boolean {
  return next.engine === engine && conversationId !== null && next.conversationId === conversationId;
}

/** It was opened to go on from that session, or as the primary and not to go on with some other conversation. */
function replaces(next: SessionRow, ended: SessionRow): boolean {
  if (ended.successorId === next.id) return true;
  const isFresh = next.continuity === 'fresh' || next.continuity === 'briefed';
  const isOwnFork = next.launch.conversationId === ended.conversationId;
  return ended.isPrimary && next.isPrimary && !next.promoted && next.cwd === ended.cwd && (isFresh || isOwnFork);
}

async function successorOf(tx: Tx, ended: SessionRow): Promise<SessionRow | undefined> {
  const [runner] = await tx.select().from(runners).where(eq(runners.id, ended.runnerId));
  const agents = runner?.engines.filter(({ agent, supports }) => agent && supports.timeline).map(({ name }) => name);
  const running = await liveSessionsOf(tx, ended.repoId);
  const live = running.filter(({ state, engine }) => state === 'live' && agents?.includes(engine));
  const resumed = live.find((next) => resumes(next, ended));
  const isBeingResumed = running.some(
    ({ state, launch }) => state === 'starting' && launch.conversationId === ended.conversationId,
  );
  return resumed ?? (isBeingResumed ? undefined : live.find((next) => replaces(next, ended)));
}

/** An ended session's transcript has been read to its end, so an answer that it did not confirm never reached the agent. */
function resetDelivery({ delivery, blocked }: AskRow): Partial<AskRow> {
  return delivery && !blocked ? { delivery: { state: 'waiting' }, messageId: null } : {};
}

/** A share of the session that ended is no share of its successor. */
async function mayCarry(tx: Tx, ctx: OrgContext, { answeredBy }: AskRow, successor: SessionRow): Promise<boolean> {
  if (!answeredBy) return true;
  const member = await findMember(ctx, { orgId: ctx.orgId, userId: answeredBy.id });
  return member !== undefined && (await findAccess(tx, member, successor.id))?.mayDrive === true;
}

async function passOn(ended: LockedSession): Promise<void> {
  const { ctx, tx } = ended;
  const next = await successorOf(tx, ended.row);
  if (!next) return;
  await withSessionIn(ctx, tx, next.id, async (successor) => {
    if (successor.row.state !== 'live') return;
    for (const task of await unfinishedTasks(ended)) {
      const changes = (await mayCarry(tx, ctx, task, next)) ? resetDelivery(task) : REOPENED;
      await ended.append(askEvent(await changeAsk(successor, task, changes)));
    }
  });
}

/** Passes each ended session's unfinished tasks to its successor, if it has one yet. It is safe to repeat. */
export async function passOnTasks(ctx: OrgContext, repoId?: string): Promise<void> {
  const owners = await transact(ctx, (tx) =>
    tx
      .selectDistinct({ id: sessions.id })
      .from(asks)
      .innerJoin(sessions, eq(sessions.id, asks.sessionId))
      .where(and(isUnfinishedTask, eq(sessions.state, 'ended'), repoId ? eq(sessions.repoId, repoId) : undefined)),
  );
  for (const { id } of owners) await attempt(withSession(ctx, id, passOn));
}

/** After one of these events, an ended session of the repo may have a successor. */
export function passOnTasksSoon({ ctx, tx, row }: LockedSession, { type }: NewEvent): void {
  if (type === 'session.started' || type === 'session.ended' || type === 'conversation.changed')
    tx.afterCommit(`pass-on:${row.repoId}`, () => passOnTasks(ctx, row.repoId));
}
