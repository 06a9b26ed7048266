import { invitations, members } from '@farhand/db';
import { type CreatedInvitation, Failure, type Invitation, type InvitationPreview, type Role } from '@farhand/protocol';
import { and, eq, gt, type SQL } from 'drizzle-orm';
import type { AsMember, Platform } from '../platform/context.ts';
import type { Member } from '../platform/member.ts';
import { changedTopic } from '../platform/org-changes.ts';
import { accessTopic } from './access-changes.ts';
import { auditAlone } from './audit.ts';
import { addMember, findMember } from './members.ts';
import { getOrg, requireQuota } from './orgs.ts';
import { outranks, requireMayGrant } from './roles.ts';
import { hashSecret, newSecret } from './secrets.ts';
import { machineTokenId, memberIdOf } from './tokens.ts';

const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;

type InvitationRow = typeof invitations.$inferSelect;

function presentInvitation({ id, role, note, expiresAt }: InvitationRow): Invitation {
  return { id, role, note, expiresAt: expiresAt.toISOString() };
}

function unexpired(which: SQL): SQL | undefined {
  return and(which, gt(invitations.expiresAt, new Date()));
}

function noSuchInvitation(): Failure {
  return new Failure('not_found', 'This invitation was used or withdrawn, or has expired. Ask for a new one.');
}

export async function invite(ctx: AsMember, { role, note }: { role: Role; note?: string }): Promise<CreatedInvitation> {
  requireMayGrant(ctx, role);
  const code = newSecret('fhi');
  const values = {
    orgId: ctx.orgId,
    inviterId: memberIdOf(ctx),
    tokenId: await machineTokenId(ctx.db.identity, ctx),
    role,
    note,
    hash: hashSecret(code),
    expiresAt: new Date(Date.now() + LIFETIME_MS),
  };
  const [row] = (await ctx.db.identity.insert(invitations).values(values).returning()) as [InvitationRow];
  await auditAlone(ctx, 'member.invited', row.id, { role, note: note ?? null });
  return { ...presentInvitation(row), code, url: `${ctx.config.publicUrl}/join#code=${code}` };
}

export async function listInvitations({ db, orgId }: AsMember): Promise<Invitation[]> {
  return (
    await db.identity
      .select()
      .from(invitations)
      .where(unexpired(eq(invitations.orgId, orgId)))
      .orderBy(invitations.expiresAt)
  ).map(presentInvitation);
}

export async function withdrawInvitation(ctx: AsMember, id: string): Promise<void> {
  const [withdrawn] = await ctx.db.identity
    .delete(invitations)
    .where(and(eq(invitations.id, id), eq(invitations.orgId, ctx.orgId)))
    .returning();
  if (!withdrawn) throw noSuchInvitation();
  await auditAlone(ctx, 'invitation.withdrawn', id, { role: withdrawn.role, note: withdrawn.note });
}

async function findInvitation({ db }: Platform, code: string): Promise<InvitationRow> {
  const [found] = await db.identity
    .select()
    .from(invitations)
    .where(unexpired(eq(invitations.hash, hashSecret(code))));
  if (!found) throw noSuchInvitation();
  return found;
}

/** Fails unless a newcomer could accept it now. */
export async function previewInvitation(services: Platform, code: string): Promise<InvitationPreview> {
  const { db } = services;
  const { orgId, role } = await findInvitation(services, code);
  await requireQuota({ db, orgId }, 'members', await db.identity.$count(members, eq(members.orgId, orgId)));
  return { orgName: (await getOrg({ db, orgId })).name, role };
}

async function useUp({ db }: Platform, { id }: InvitationRow): Promise<void> {
  const [taken] = await db.identity.delete(invitations).where(eq(invitations.id, id)).returning();
  if (!taken) throw noSuchInvitation();
}

/** An invitation never lowers a role, and is used up only if it gives something. */
async function raiseRole(services: Platform, member: Member, invitation: InvitationRow): Promise<void> {
  const [from, to] = [member.role, invitation.role];
  if (from === to) return;
  if (outranks(from, to))
    throw new Failure(
      'conflict',
      `You are in this org already, as ${from}, which is more than this invitation gives. Its link still works for someone else.`,
    );
  await useUp(services, invitation);
  await services.db.identity
    .update(members)
    .set({ role: to })
    .where(eq(members.id, memberIdOf(member)));
  services.bus.wake(accessTopic(member.orgId));
  services.bus.wake(changedTopic(member.orgId));
  const detail = { user: member.name, from, to, by: 'invitation' };
  await auditAlone({ ...services, ...member }, 'member.role_changed', member.userId, detail);
}

/** Gives the user its role, and returns its org's id. */
export async function acceptInvitation(services: Platform, userId: string, code: string): Promise<string> {
  const invitation = await findInvitation(services, code);
  const { orgId, role } = invitation;
  const member = await findMember(services, { orgId, userId });
  if (member) await raiseRole(services, member, invitation);
  else {
    await previewInvitation(services, code);
    await useUp(services, invitation);
    await addMember(services.db, orgId, userId, role, 'invitation');
  }
  return orgId;
}
