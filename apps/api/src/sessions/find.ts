import { preparedRows, type SessionRow, sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import { type Member, type MemberContext, type OrgContext, type Tx, transact } from '../platform/context.ts';
import { drivableSession, noSuchSession, sessionsOpenTo } from '../sharing/access.ts';

/** Spelt as in the partial indexes, so that the planner can use them. */
export const notEnded: SQL = sql`${sessions.state} <> 'ended'`;

/** Sessions that have a process, or are getting one. */
export const running: SQL = sql`${notEnded} and not ${sessions.watching}`;

export function requireProcess(session: SessionRow): void {
  if (!session.watching) return;
  throw new Failure('watch_only', 'This conversation is only being watched. Continue or fork it to get a terminal.');
}

export function visibleTo(member: Member): SQL {
  return sessionsOpenTo(member, 'view');
}

export async function visibleSession(tx: Tx, member: Member, id: string): Promise<SessionRow> {
  const [session] = await tx
    .select()
    .from(sessions)
    .where(and(eq(sessions.id, id), visibleTo(member)));
  if (!session) throw noSuchSession();
  return session;
}

export function getSession(ctx: MemberContext, id: string): Promise<SessionRow> {
  return transact(ctx, (tx) => visibleSession(tx, ctx, id));
}

export function getSessionToDrive(ctx: MemberContext, id: string): Promise<SessionRow> {
  return transact(ctx, (tx) => drivableSession(tx, ctx, id));
}

const lockById = preparedRows(sessions, ({ id }) => sql`id = ${id} for no key update`);

/** Whatever changes a session, its messages or its timeline takes this lock first, so that none can deadlock. */
export async function lockSession(tx: Tx, id: string): Promise<SessionRow> {
  const [session] = await lockById(tx, { id });
  if (!session) throw noSuchSession();
  return session;
}

/** For a runner's report: it may speak only of its own sessions. */
export async function lockRunnersSession(tx: Tx, runnerId: string, id: string): Promise<SessionRow> {
  const session = await lockSession(tx, id);
  if (session.runnerId !== runnerId) throw noSuchSession();
  return session;
}

export async function reloadSession(ctx: OrgContext, id: string): Promise<SessionRow> {
  const [session] = await transact(ctx, (tx) => tx.select().from(sessions).where(eq(sessions.id, id)));
  if (!session) throw noSuchSession();
  return session;
}

/** With a `member`, only those that they may see. */
export function liveSessionsOf(tx: Tx, repoId: string, member?: Member): Promise<SessionRow[]> {
  return tx
    .select()
    .from(sessions)
    .where(and(eq(sessions.repoId, repoId), running, member && visibleTo(member)))
    .orderBy(sessions.createdAt);
}
