import { chats, members, orgs, sessions, signIns } from '@farhand/db';
import { Failure, type Membership } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import type { AsMember, Platform } from '../../platform/context.ts';
import { sessionsOpenTo } from '../access.ts';
import type { Browser } from './authenticate.ts';

/** With an `orgId`, that one alone. */
export function listMemberships({ db }: Platform, userId: string, orgId?: string | null): Promise<Membership[]> {
  return db.identity
    .select({ id: orgs.id, name: orgs.name, role: members.role })
    .from(members)
    .innerJoin(orgs, eq(orgs.id, members.orgId))
    .where(and(eq(members.userId, userId), orgId ? eq(members.orgId, orgId) : undefined))
    .orderBy(members.createdAt);
}

/** Of these orgs, those where the user may see a session or a chat with this id. */
export async function orgsHolding(ctx: AsMember, memberships: Membership[], id: string): Promise<Membership[]> {
  for (const membership of memberships) {
    const seen = await ctx.db.withOrg(
      membership.id,
      async (tx) =>
        (await tx.$count(sessions, and(eq(sessions.id, id), sessionsOpenTo(ctx, 'view')))) +
        (await tx.$count(chats, and(eq(chats.id, id), eq(chats.ownerId, ctx.userId)))),
    );
    if (seen > 0) return [membership];
  }
  return [];
}

/**
 * A browser's new windows will open in the org whose id `reach` gives. A browser that a token signed in stays in
 * that token's org.
 */
export async function enterOrg(
  services: Platform,
  browser: Browser,
  reach: () => Promise<string>,
): Promise<Membership> {
  if (browser.tokenId) {
    throw new Failure(
      'forbidden',
      'This browser was signed in by a token of one org. To use another, set a password under Settings, Account, and sign in with it.',
    );
  }
  const [membership] = await listMemberships(services, browser.userId, await reach());
  if (!membership) throw new Failure('not_found', 'You are not a member of that org.');
  await services.db.identity.update(signIns).set({ orgId: membership.id }).where(eq(signIns.id, browser.id));
  return membership;
}
