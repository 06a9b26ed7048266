import { type AskRow, asks, runners, type SessionRow, sessions } from '@farhand/db';
import { and, eq } from 'drizzle-orm';
import { findMember } from '../accounts/authenticate.ts';
import { changeAsk, presentAsk } from '../asks/store.ts';
import { deliverSoon } from '../messages/deliver.ts';
import { type OrgContext, type Tx, transact } from '../platform/context.ts';
import { liveSessionsOf, lockSession } from '../sessions/find.ts';
import { findAccess } from '../sharing/access.ts';
import { appendEvents, happened } from '../timeline/append.ts';
import { REOPENED } from './reopen.ts';
import { unfinished, unfinishedTasks } from './store.ts';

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

async function heirOf(tx: Tx, ended: SessionRow): Promise<SessionRow | undefined> {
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

/** An ended session's record has been read to its end, so what it never confirmed it never heard. */
function afresh({ delivery, blocked }: AskRow): Partial<AskRow> {
  return delivery && !blocked ? { delivery: { state: 'waiting' }, messageId: null } : {};
}

/** A share of the session that ended is no share of its heir. */
async function mayCarry(tx: Tx, ctx: OrgContext, { answeredBy }: AskRow, heir: SessionRow): Promise<boolean> {
  if (!answeredBy) return true;
  const member = await findMember(ctx, { orgId: ctx.orgId, userId: answeredBy.id });
  return member !== undefined && (await findAccess(tx, member, heir.id))?.mayDrive === true;
}

async function passOn(tx: Tx, ctx: OrgContext, ended: SessionRow): Promise<void> {
  const heir = await heirOf(tx, ended);
  if (!heir) return;
  // Ended before live, which is the order in which an answer follows a task that has moved.
  await lockSession(tx, ended.id);
  if ((await lockSession(tx, heir.id)).state !== 'live') return;
  for (const task of await unfinishedTasks(tx, ended.id)) {
    const changes = (await mayCarry(tx, ctx, task, heir)) ? afresh(task) : REOPENED;
    const moved = await changeAsk(tx, task, { ...changes, sessionId: heir.id });
    await appendEvents(tx, ended.id, [happened({ type: 'ask.state', data: presentAsk(moved) })]);
  }
}

/** Passes each ended session's unfinished tasks to its successor, if it has one yet. It is safe to repeat. */
export async function handOverTasks(ctx: OrgContext, repoId?: string): Promise<void> {
  const owners = (state: SessionRow['state']): Promise<{ session: SessionRow }[]> =>
    transact(ctx, (tx) =>
      tx
        .selectDistinctOn([sessions.id], { session: sessions })
        .from(asks)
        .innerJoin(sessions, eq(sessions.id, asks.sessionId))
        .where(and(unfinished, eq(sessions.state, state), repoId ? eq(sessions.repoId, repoId) : undefined)),
    );
  for (const { session } of await owners('ended')) await transact(ctx, (tx) => passOn(tx, ctx, session));
  for (const { session } of await owners('live')) deliverSoon(ctx, session.id);
}
