import {
  botAccounts,
  botLinkCodes,
  comments,
  invitations,
  members,
  orgs,
  pushSubscriptions,
  runners,
  shares,
  users,
  webhooks,
} from '@farhand/db';
import { Failure, type Role } from '@farhand/protocol';
import { and, eq, isNull, notInArray } from 'drizzle-orm';
import { audit } from '../../identity/audit.ts';
import { grantableBy, requireMayGrant } from '../../identity/roles.ts';
import { memberIdOf } from '../../identity/tokens.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { revokeRunner } from '../machines/revoke.ts';
import { limitSharesGivenBy } from '../sharing/shares.ts';
import { takeBack } from '../sharing/take-back.ts';

/** A null role removes the member, with their tokens, their shares, their unsent comments and their machines. `from` is the role that the caller saw. */
export async function changeMember(ctx: MemberContext, userId: string, role: Role | null, from?: Role): Promise<void> {
  const { orgId } = ctx;
  const { before, withdrawn, people } = await ctx.db.identity.transaction(async (tx) => {
    // One at a time, or two owners could each remove the other.
    await tx.select().from(orgs).where(eq(orgs.id, orgId)).for('no key update');
    const all = await tx
      .select({ userId: members.userId, role: members.role, name: users.name })
      .from(members)
      .innerJoin(users, eq(users.id, members.userId))
      .where(eq(members.orgId, orgId));
    const member = all.find((one) => one.userId === userId);
    if (!member) throw new Failure('not_found', 'This org has no member with that id. GET /v1/members lists them.');
    if (from && from !== member.role)
      throw new Failure(
        'conflict',
        `${member.name} is now ${member.role}, and no longer ${from}. Look again, then choose.`,
      );
    requireMayGrant(ctx, member.role, role);
    if (role !== 'owner' && !all.some((one) => one !== member && one.role === 'owner')) {
      throw new Failure('conflict', 'An org needs an owner. Make someone else an owner first.');
    }
    const memberId = memberIdOf({ orgId, userId });
    const withdrawn = await tx
      .delete(invitations)
      .where(and(eq(invitations.inviterId, memberId), notInArray(invitations.role, grantableBy(role))))
      .returning();
    await (role ? tx.update(members).set({ role }) : tx.delete(members)).where(eq(members.id, memberId));
    return { before: member, withdrawn, people: all };
  });
  if (role === before.role) return;

  const { recipients, machines } = await transact(ctx, async (tx) => {
    await audit(tx, ctx, role ? 'member.role_changed' : 'member.removed', userId, {
      user: before.name,
      from: before.role,
      to: role,
    });
    for (const { id, role, note } of withdrawn) await audit(tx, ctx, 'invitation.withdrawn', id, { role, note });
    const recipients = await limitSharesGivenBy(tx, ctx, userId, role, people);
    if (role) return { recipients, machines: [] };
    await tx.delete(shares).where(eq(shares.userId, userId));
    await tx.delete(comments).where(eq(comments.authorId, userId));
    await tx.delete(pushSubscriptions).where(eq(pushSubscriptions.userId, userId));
    await tx.delete(botLinkCodes).where(eq(botLinkCodes.userId, userId));
    await tx.delete(botAccounts).where(eq(botAccounts.userId, userId));
    const machines = await tx
      .select()
      .from(runners)
      .where(and(eq(runners.ownerId, userId), isNull(runners.revokedAt)));
    return { recipients, machines };
  });
  for (const id of [userId, ...recipients]) await takeBack(ctx, id);
  for (const { id } of machines) await revokeRunner(ctx, id);
  // By itself, since sessions lock webhooks and browsers in either order. They are already sent nothing.
  if (!role) await transact(ctx, (tx) => tx.delete(webhooks).where(eq(webhooks.ownerId, userId)));
}
