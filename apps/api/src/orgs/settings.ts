import { orgs } from '@farhand/db';
import { DEFAULT_QUOTAS, Failure, type Org, type Quotas } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { auditAlone } from '../audit/record.ts';
import type { MemberContext, OrgContext } from '../platform/context.ts';
import { TryLater } from '../platform/rate-limits.ts';

/** A quota frees up when someone ends something, which no clock foretells. */
const QUOTA_RETRY_SECONDS = 60;
const QUOTA_NOUNS: Record<keyof Quotas, string> = {
  liveSessions: 'live sessions',
  runners: 'runners',
  members: 'members',
};

export async function getOrg({ db, orgId }: Pick<OrgContext, 'db' | 'orgId'>): Promise<Org> {
  const [org] = await db.identity.select().from(orgs).where(eq(orgs.id, orgId));
  if (!org) throw new Failure('not_found', `There is no org with the id ${orgId}.`);
  return { id: org.id, name: org.name, retentionDays: org.retentionDays, quotas: { ...DEFAULT_QUOTAS, ...org.quotas } };
}

export async function changeOrg(
  ctx: MemberContext,
  changes: { name?: string; retentionDays?: number | null },
): Promise<Org> {
  if (Object.keys(changes).length === 0) return getOrg(ctx);
  await ctx.db.identity.update(orgs).set(changes).where(eq(orgs.id, ctx.orgId));
  await auditAlone(ctx, 'org.changed', ctx.orgId, changes);
  return getOrg(ctx);
}

export async function requireRoom(
  ctx: Pick<OrgContext, 'db' | 'orgId'>,
  quota: keyof Quotas,
  used: number,
): Promise<void> {
  const limit = (await getOrg(ctx)).quotas[quota];
  if (used < limit) return;
  throw new TryLater(
    `This org is at its quota of ${limit} ${QUOTA_NOUNS[quota]}. Free one, or ask the operator to raise it.`,
    QUOTA_RETRY_SECONDS,
  );
}
