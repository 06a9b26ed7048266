import { apiTokens, type Database, members } from '@farhand/db';
import { type ApiToken, type CreatedToken, Failure, type NewToken } from '@farhand/protocol';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import { auditAlone } from '../audit/record.ts';
import type { Member, MemberContext } from '../platform/context.ts';
import { accessTopic } from '../sharing/stay-authorised.ts';
import { hashSecret, newSecret } from './secrets.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

type TokenRow = typeof apiTokens.$inferSelect;

export function memberIdOf({ orgId, userId }: Pick<Member, 'orgId' | 'userId'>): SQL<string> {
  return sql`(select id from ${members} where org_id = ${orgId} and user_id = ${userId})`;
}

function presentToken({ id, name, readOnly, createdAt, expiresAt }: TokenRow): ApiToken {
  return { id, name, readOnly, createdAt: createdAt.toISOString(), expiresAt: expiresAt?.toISOString() ?? null };
}

export async function issueToken(
  db: Database,
  memberId: string | SQL<string>,
  settings: Pick<TokenRow, 'name'> & Partial<Pick<TokenRow, 'readOnly' | 'expiresAt'>>,
): Promise<CreatedToken> {
  const token = newSecret('fh');
  const [row] = await db.identity
    .insert(apiTokens)
    .values({ ...settings, memberId, hash: hashSecret(token) })
    .returning();
  return { ...presentToken(row as TokenRow), token };
}

/** A token cannot make one that outlasts it. */
export async function createToken(
  ctx: MemberContext,
  { name, readOnly, expiresInDays }: NewToken,
): Promise<CreatedToken> {
  const endMs = Math.min(
    Date.now() + (expiresInDays ?? Infinity) * DAY_MS,
    ctx.token?.expiresAt?.getTime() ?? Infinity,
  );
  const created = await issueToken(ctx.db, memberIdOf(ctx), {
    name,
    readOnly,
    expiresAt: endMs === Infinity ? null : new Date(endMs),
  });
  await auditAlone(ctx, 'token.created', created.id, { name, readOnly });
  return created;
}

export async function listTokens(ctx: MemberContext): Promise<ApiToken[]> {
  return (
    await ctx.db.identity
      .select()
      .from(apiTokens)
      .where(eq(apiTokens.memberId, memberIdOf(ctx)))
      .orderBy(apiTokens.createdAt)
  ).map(presentToken);
}

/** Browsers that it signed in are signed out with it. */
export async function revokeToken(ctx: MemberContext, id: string): Promise<void> {
  const [revoked] = await ctx.db.identity
    .delete(apiTokens)
    .where(and(eq(apiTokens.id, id), eq(apiTokens.memberId, memberIdOf(ctx))))
    .returning();
  if (!revoked) throw new Failure('not_found', 'You have no token with that id. GET /v1/tokens lists yours.');
  ctx.bus.wake(accessTopic(ctx.orgId));
  await auditAlone(ctx, 'token.revoked', id, { name: revoked.name });
}
