import { type SessionRow, sessions, type Transaction } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, type SQL } from 'drizzle-orm';
import { cannotDrive, sessionsOpenTo } from '../identity/access.ts';
import type { Member } from '../platform/member.ts';
import { transact } from '../platform/transaction.ts';
import type { MemberContext, OrgContext } from './context.ts';
import { running } from './process.ts';

export function noSuchSession(): Failure {
  return new Failure('not_found', 'You have no session with that id. GET /v1/sessions lists yours.');
}

/** Undefined if the member may not even see it. */
export async function findAccess(
  tx: Transaction,
  member: Member,
  id: string,
): Promise<{ session: SessionRow; mayDrive: boolean } | undefined> {
  const [found] = await tx
    .select({ session: sessions, mayDrive: sessionsOpenTo(member, 'drive') })
    .from(sessions)
    .where(and(eq(sessions.id, id), sessionsOpenTo(member, 'view')));
  return found;
}

export async function drivableSession(tx: Transaction, member: Member, id: string): Promise<SessionRow> {
  const found = await findAccess(tx, member, id);
  if (!found) throw noSuchSession();
  if (!found.mayDrive) throw cannotDrive(member, 'this session');
  return found.session;
}

/** Whoever may drive a session may stop it, and so may its machine's owner, whatever their role. */
export async function requireMayStop(tx: Transaction, member: Member, session: SessionRow): Promise<void> {
  if (session.ownerId !== member.userId || member.token?.readOnly) await drivableSession(tx, member, session.id);
}

export function visibleTo(member: Member): SQL {
  return sessionsOpenTo(member, 'view');
}

export async function visibleSession(tx: Transaction, member: Member, id: string): Promise<SessionRow> {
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

export async function reloadSession(ctx: OrgContext, id: string): Promise<SessionRow> {
  const [session] = await transact(ctx, (tx) => tx.select().from(sessions).where(eq(sessions.id, id)));
  if (!session) throw noSuchSession();
  return session;
}

/** With a `member`, only those that they may see. */
export function liveSessionsOf(tx: Transaction, repoId: string, member?: Member): Promise<SessionRow[]> {
  return tx
    .select()
    .from(sessions)
    .where(and(eq(sessions.repoId, repoId), running, member && visibleTo(member)))
    .orderBy(sessions.createdAt);
}
