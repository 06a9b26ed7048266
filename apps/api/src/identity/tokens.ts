import { apiTokens, type Database, members } from '@farhand/db';
import { type ApiToken, type CreatedToken, Failure, type NewToken } from '@farhand/protocol';
import { and, desc, eq, isNull, ne, type SQL, sql } from 'drizzle-orm';
import type { AsMember } from '../platform/context.ts';
import type { Member } from '../platform/member.ts';
import { accessTopic } from './access-changes.ts';
import { auditAlone } from './audit.ts';
import { hashSecret, newSecret } from './secrets.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

type TokenRow = typeof apiTokens.$inferSelect;
/** The identity tables, in a transaction or not. */
type Queries = Pick<Database['identity'], 'select' | 'insert'>;

export function memberIdOf({ orgId, userId }: Pick<Member, 'orgId' | 'userId'>): SQL<string> {
  return sql`(select id from ${members} where org_id = ${orgId} and user_id = ${userId})`;
}

function isOfMachine({ isLogin, parentId }: TokenRow): boolean {
  return isLogin || parentId !== null;
}

export function presentToken(row: TokenRow): ApiToken {
  const { id, name, readOnly, createdAt, expiresAt } = row;
  const times = { createdAt: createdAt.toISOString(), expiresAt: expiresAt?.toISOString() ?? null };
  return { id, name, readOnly, ...times, endsWithMachine: isOfMachine(row), grantedTo: row.grantedTo ?? undefined };
}

export async function issueToken(
  db: { identity: Queries },
  memberId: string | SQL<string>,
  settings: Pick<TokenRow, 'name'> &
    Partial<Pick<TokenRow, 'readOnly' | 'expiresAt' | 'isLogin' | 'runnerId' | 'parentId' | 'grantedTo'>>,
): Promise<CreatedToken> {
  const token = newSecret('fh');
  const [row] = await db.identity
    .insert(apiTokens)
    .values({ ...settings, memberId, hash: hashSecret(token) })
    .returning();
  return { ...presentToken(row as TokenRow), token };
}

/** Whether a login made this token, or one that it came from. In a transaction, the token is kept until the commit. */
export async function endsWithMachine(identity: Queries, tokenId: string): Promise<boolean> {
  const [token] = await identity.select().from(apiTokens).where(eq(apiTokens.id, tokenId)).for('key share');
  if (!token) throw new Failure('unauthorized', 'That token has just been revoked.');
  return isOfMachine(token);
}

/** The caller's token, if it ends with a machine. What is made with it must end then too. */
export async function machineTokenId(identity: Queries, { token }: Member): Promise<string | null> {
  return token && (await endsWithMachine(identity, token.id)) ? token.id : null;
}

/** A token cannot make one that outlasts it, or that outlasts its machine. */
export function issueFrom(
  ctx: AsMember,
  settings: Parameters<typeof issueToken>[2],
  lifetimeMs = Infinity,
): Promise<CreatedToken> {
  const endMs = Math.min(Date.now() + lifetimeMs, ctx.token?.expiresAt?.getTime() ?? Infinity);
  return ctx.db.identity.transaction(async (identity) =>
    issueToken({ identity }, memberIdOf(ctx), {
      ...settings,
      expiresAt: endMs === Infinity ? null : new Date(endMs),
      parentId: await machineTokenId(identity, ctx),
    }),
  );
}

export async function createToken(ctx: AsMember, { name, readOnly, expiresInDays }: NewToken): Promise<CreatedToken> {
  const created = await issueFrom(ctx, { name, readOnly }, (expiresInDays ?? Infinity) * DAY_MS);
  await auditAlone(ctx, 'token.created', created.id, { name: created.name, readOnly });
  return created;
}

function loginTokenName(machineName: string): string {
  return `farhand login on ${machineName}`;
}

/** Without a runner, it belongs to the first one that is paired with it. */
export function issueLoginToken(ctx: AsMember, machineName: string, runnerId?: string): Promise<CreatedToken> {
  return issueFrom(ctx, { name: loginTokenName(machineName), isLogin: true, runnerId });
}

/** Ties the caller's token to this runner, if it is a login's and has none yet. */
export async function tieLoginToken({ db, token }: AsMember, runnerId: string): Promise<void> {
  if (!token) return;
  await db.identity
    .update(apiTokens)
    .set({ runnerId })
    .where(and(eq(apiTokens.id, token.id), eq(apiTokens.isLogin, true), isNull(apiTokens.runnerId)));
}

/** Gives a machine's token a new value, and keeps what was made with it. Undefined if the machine has no token. */
export async function renewLoginToken(
  ctx: AsMember,
  machineName: string,
  runnerId: string,
): Promise<CreatedToken | undefined> {
  const { identity } = ctx.db;
  const ofMachine = eq(apiTokens.runnerId, runnerId);
  const newest = identity
    .select({ id: apiTokens.id })
    .from(apiTokens)
    .where(ofMachine)
    .orderBy(desc(apiTokens.createdAt));
  const token = newSecret('fh');
  const [row] = await identity
    .update(apiTokens)
    .set({ name: loginTokenName(machineName), hash: hashSecret(token), expiresAt: ctx.token?.expiresAt ?? null })
    .where(eq(apiTokens.id, newest.limit(1)))
    .returning();
  if (!row) return undefined;
  await identity.delete(apiTokens).where(and(ofMachine, ne(apiTokens.id, row.id)));
  return { ...presentToken(row), token };
}

/** The tokens, logins and browsers that came from them go too. The caller wakes the org's access topic. */
export async function deleteLoginTokens(db: Database, runnerId: string): Promise<void> {
  await db.identity.delete(apiTokens).where(eq(apiTokens.runnerId, runnerId));
}

export async function listTokens(ctx: AsMember): Promise<ApiToken[]> {
  return (
    await ctx.db.identity
      .select()
      .from(apiTokens)
      .where(eq(apiTokens.memberId, memberIdOf(ctx)))
      .orderBy(apiTokens.createdAt)
  ).map(presentToken);
}

/**
 * Browsers that it signed in are signed out with it. A login's token also takes those that were made with it. `why` is
 * for the audit log, when the member did not ask for it.
 */
export async function revokeToken(ctx: AsMember, id: string, why?: string): Promise<void> {
  const [revoked] = await ctx.db.identity
    .delete(apiTokens)
    .where(and(eq(apiTokens.id, id), eq(apiTokens.memberId, memberIdOf(ctx))))
    .returning();
  if (!revoked) throw new Failure('not_found', 'You have no token with that id. GET /v1/tokens lists yours.');
  ctx.bus.wake(accessTopic(ctx.orgId));
  const { name, grantedTo } = revoked;
  await auditAlone(ctx, 'token.revoked', id, { name, ...(grantedTo && { grantedTo }), ...(why && { why }) });
}
