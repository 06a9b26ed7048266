import { repos, runners, sessions, shares } from '@farhand/db';
import { type Access, Failure } from '@farhand/protocol';
import { type Column, type SQL, sql } from 'drizzle-orm';
import type { Member } from '../platform/member.ts';

/** Whom a query is for: one member, or for each row the user in a column. */
export type ForUser = { userId: string | Column };

/** A viewer never drives and neither does a read-only token, whatever was shared and whoever owns it. */
export function mayDriveAtAll({ role, token }: Member): boolean {
  return role !== 'viewer' && !token?.readOnly;
}

function shared(member: ForUser, column: 'session_id' | 'repo_id', access: Access): SQL {
  const enough = access === 'drive' ? sql`and s.access = 'drive'` : sql``;
  return sql`(select s.${sql.raw(column)} from ${shares} s where s.user_id = ${member.userId} and s.${sql.raw(column)} is not null ${enough})`;
}

function ownOrSharedSessions(member: ForUser, access: Access): SQL<boolean> {
  return sql`(${sessions.ownerId} = ${member.userId} or ${sessions.id} in ${shared(member, 'session_id', access)} or ${sessions.repoId} in ${shared(member, 'repo_id', access)})`;
}

/** The trigger `delete_session_outbox` has the same rule. */
export function sessionsSeenBy(member: ForUser): SQL<boolean> {
  return ownOrSharedSessions(member, 'view');
}

/** Sessions on the member's own machines, and those shared with them. A role gives nothing: an admin sees no more. */
export function sessionsOpenTo(member: Member, access: Access): SQL<boolean> {
  if (access === 'drive' && !mayDriveAtAll(member)) return sql`false`;
  return ownOrSharedSessions(member, access);
}

/** For a query that joins repos to their runners. */
export function reposOpenTo(member: Member, access: Access): SQL<boolean> {
  if (access === 'drive' && !mayDriveAtAll(member)) return sql`false`;
  return sql`(${runners.ownerId} = ${member.userId} or ${repos.id} in ${shared(member, 'repo_id', access)})`;
}

/** Repos of which the member may see one session at least. */
export function reposWithSharedSessions(member: ForUser): SQL<boolean> {
  return sql`${repos.id} in (select x.repo_id from ${sessions} x where x.id in ${shared(member, 'session_id', 'view')})`;
}

/** The member's own machines, and those that hold something shared with them. */
export function runnersSeenBy(member: ForUser): SQL<boolean> {
  const isShared = sql`${repos.id} in ${shared(member, 'repo_id', 'view')} or ${reposWithSharedSessions(member)}`;
  return sql`(${runners.ownerId} = ${member.userId} or exists (select from ${repos} where ${repos.runnerId} = ${runners.id} and (${isShared})))`;
}

export function cannotDrive(member: Member, what: string): Failure {
  if (member.token?.readOnly) return new Failure('forbidden', 'This token is read-only. Use one that is not.');
  const remedy =
    member.role === 'viewer'
      ? 'A viewer never drives: ask an admin for another role.'
      : 'Ask its owner to share it to drive.';
  return new Failure('forbidden', `You may look at ${what}, but not drive it. ${remedy}`);
}
