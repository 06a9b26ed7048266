import { orgs } from '@farhand/db';
import { DEFAULT_QUOTAS, Failure, type Org, type OrgChanges, type Quotas } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import type { AsMember, InOrg } from '../platform/context.ts';
import type { Member } from '../platform/member.ts';
import { TryLater } from '../platform/rate-limits.ts';
import { audit } from './audit.ts';

/** Only a guess: a quota frees up when someone ends something. */
const QUOTA_RETRY_SECONDS = 60;
const QUOTA_NOUNS: Record<keyof Quotas, string> = {
  liveSessions: 'live sessions',
  runners: 'runners',
  members: 'members',
};

export async function getOrg({ db, orgId }: Pick<InOrg, 'db' | 'orgId'>): Promise<Org> {
  const [org] = await db.identity.select().from(orgs).where(eq(orgs.id, orgId));
  if (!org) throw new Failure('not_found', `There is no org with the id ${orgId}.`);
  return { id: org.id, name: org.name, retentionDays: org.retentionDays, quotas: { ...DEFAULT_QUOTAS, ...org.quotas } };
}

type Settings = Record<string, string | number | null>;

/** One entry for each setting whose value has changed. */
export async function auditSettings(
  { db, orgId }: Pick<InOrg, 'db' | 'orgId'>,
  actor: Member | null,
  before: Settings,
  after: Settings,
): Promise<void> {
  await db.withOrg(orgId, async (tx) => {
    for (const [setting, to] of Object.entries(after)) {
      const from = before[setting] ?? null;
      if (from !== to) await audit(tx, actor, 'org.changed', orgId, { setting, from, to, [setting]: to });
    }
  });
}

export async function changeOrg(ctx: AsMember, changes: OrgChanges): Promise<Org> {
  if (Object.keys(changes).length === 0) return getOrg(ctx);
  const { name, retentionDays } = await getOrg(ctx);
  await ctx.db.identity.update(orgs).set(changes).where(eq(orgs.id, ctx.orgId));
  await auditSettings(ctx, ctx, { name, retentionDays }, changes);
  return getOrg(ctx);
}

export async function requireQuota(ctx: Pick<InOrg, 'db' | 'orgId'>, quota: keyof Quotas, used: number): Promise<void> {
  const limit = (await getOrg(ctx)).quotas[quota];
  if (used < limit) return;
  throw new TryLater(
    `This org is at its quota of ${limit} ${QUOTA_NOUNS[quota]}. Free one, or ask the operator to raise it.`,
    QUOTA_RETRY_SECONDS,
  );
}
