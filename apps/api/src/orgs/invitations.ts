import { invitations, members } from '@farhand/db';
import { type CreatedInvitation, Failure, type Invitation, type InvitationPreview, type Role } from '@farhand/protocol';
import { and, eq, gt, type SQL } from 'drizzle-orm';
import { hashSecret, newSecret } from '../accounts/secrets.ts';
import { memberIdOf } from '../accounts/tokens.ts';
import { auditAlone } from '../audit/record.ts';
import type { MemberContext, Services } from '../platform/context.ts';
import { addMember, requireMayGrant } from './members.ts';
import { getOrg, requireRoom } from './settings.ts';

const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;

type InvitationRow = typeof invitations.$inferSelect;

function presentInvitation({ id, role, note, expiresAt }: InvitationRow): Invitation {
  return { id, role, note, expiresAt: expiresAt.toISOString() };
}

function unexpired(which: SQL): SQL | undefined {
  return and(which, gt(invitations.expiresAt, new Date()));
}

function spent(): Failure {
  return new Failure('not_found', 'This invitation was used or withdrawn, or has expired. Ask for a new one.');
}

export async function invite(
  ctx: MemberContext,
  { role, note }: { role: Role; note?: string },
): Promise<CreatedInvitation> {
  requireMayGrant(ctx, role);
  const code = newSecret('fhi');
  const values = {
    orgId: ctx.orgId,
    inviterId: memberIdOf(ctx),
    role,
    note,
    hash: hashSecret(code),
    expiresAt: new Date(Date.now() + LIFETIME_MS),
  };
  const [row] = (await ctx.db.identity.insert(invitations).values(values).returning()) as [InvitationRow];
  await auditAlone(ctx, 'member.invited', row.id, { role, note: note ?? null });
  return { ...presentInvitation(row), code, url: `${ctx.config.publicUrl}/join#code=${code}` };
}

export async function listInvitations({ db, orgId }: MemberContext): Promise<Invitation[]> {
  return (
    await db.identity
      .select()
      .from(invitations)
      .where(unexpired(eq(invitations.orgId, orgId)))
      .orderBy(invitations.expiresAt)
  ).map(presentInvitation);
}

export async function withdrawInvitation({ db, orgId }: MemberContext, id: string): Promise<void> {
  const [withdrawn] = await db.identity
    .delete(invitations)
    .where(and(eq(invitations.id, id), eq(invitations.orgId, orgId)))
    .returning();
  if (!withdrawn) throw spent();
}

/** Fails unless accepting it now would work. */
export async function previewInvitation({ db }: Services, code: string): Promise<InvitationPreview> {
  const [found] = await db.identity
    .select()
    .from(invitations)
    .where(unexpired(eq(invitations.hash, hashSecret(code))));
  if (!found) throw spent();
  const org = { db, orgId: found.orgId };
  await requireRoom(org, 'members', await db.identity.$count(members, eq(members.orgId, found.orgId)));
  return { orgName: (await getOrg(org)).name, role: found.role };
}

/** Uses it up, and returns its org's id. */
export async function acceptInvitation(services: Services, userId: string, code: string): Promise<string> {
  await previewInvitation(services, code);
  const [taken] = await services.db.identity
    .delete(invitations)
    .where(eq(invitations.hash, hashSecret(code)))
    .returning();
  if (!taken) throw spent();
  await addMember(services.db, taken.orgId, userId, taken.role, 'invitation');
  return taken.orgId;
}
