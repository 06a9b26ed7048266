import { randomUUID } from 'node:crypto';
import { type Database, members, orgs, users } from '@farhand/db';
import type { OrgMember, Role } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import type { InOrg, Platform } from '../platform/context.ts';
import type { Member } from '../platform/member.ts';
import { audit } from './audit.ts';
import { requireQuota } from './orgs.ts';

export const memberColumns = { orgId: members.orgId, userId: members.userId, name: users.name, role: members.role };

/** Without an org, the first that the user joined. */
export async function findMember(
  { db }: Pick<Platform, 'db'>,
  { orgId, userId }: { orgId?: string | null; userId: string },
): Promise<Member | undefined> {
  const [member] = await db.identity
    .select(memberColumns)
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .where(and(eq(members.userId, userId), orgId ? eq(members.orgId, orgId) : undefined))
    .orderBy(members.createdAt)
    .limit(1);
  return member;
}

export function listMembers({ db, orgId }: Pick<InOrg, 'db' | 'orgId'>): Promise<OrgMember[]> {
  return db.identity
    .select({ id: users.id, name: users.name, email: users.email, role: members.role })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .where(eq(members.orgId, orgId))
    .orderBy(members.createdAt);
}

/** Someone who is a member already keeps their role. `by` is how they came in, for the audit log. */
export async function addMember(
  db: Database,
  orgId: string,
  userId: string,
  role: Role,
  by: 'operator' | 'invitation' | 'founding',
): Promise<void> {
  if (await findMember({ db }, { orgId, userId })) return;
  await requireQuota({ db, orgId }, 'members', await db.identity.$count(members, eq(members.orgId, orgId)));
  await db.identity.insert(members).values({ orgId, userId, role }).onConflictDoNothing();
  const member = (await findMember({ db }, { orgId, userId })) ?? null;
  await db.withOrg(orgId, (tx) =>
    audit(tx, by === 'operator' ? null : member, 'member.added', userId, { user: member?.name ?? null, role, by }),
  );
}

export async function createOrg(
  db: Database,
  name: string,
  userId: string,
  by: 'operator' | 'founding',
): Promise<string> {
  const id = randomUUID();
  await db.identity.insert(orgs).values({ id, name });
  await addMember(db, id, userId, 'owner', by);
  return id;
}
