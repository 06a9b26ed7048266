import { members, orgs, signIns } from '@farhand/db';
import { Failure, type Membership } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import type { Identity } from '../accounts/sign-in-codes.ts';
import type { Services } from '../platform/context.ts';

/** With an `orgId`, that one alone. */
export function listMemberships({ db }: Services, userId: string, orgId?: string): Promise<Membership[]> {
  return db.identity
    .select({ id: orgs.id, name: orgs.name, role: members.role })
    .from(members)
    .innerJoin(orgs, eq(orgs.id, members.orgId))
    .where(and(eq(members.userId, userId), orgId ? eq(members.orgId, orgId) : undefined))
    .orderBy(members.createdAt);
}

/** Moves a browser to the org that `reach` gives. One that a token signed in stays in that token's org. */
export async function enterOrg(
  services: Services,
  browser: Identity & { id: string },
  reach: () => Promise<string>,
): Promise<Membership> {
  if (browser.tokenId) {
    throw new Failure(
      'forbidden',
      'This browser was signed in by a token of one org. Set a password, and sign in with it, to use another.',
    );
  }
  const [membership] = await listMemberships(services, browser.userId, await reach());
  if (!membership) throw new Failure('not_found', 'You are not a member of that org.');
  await services.db.identity.update(signIns).set({ orgId: membership.id }).where(eq(signIns.id, browser.id));
  return membership;
}
