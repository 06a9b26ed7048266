import { apiTokens, members, users } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, type SQL } from 'drizzle-orm';
import type { Member, Services } from '../platform/context.ts';
import { hashSecret } from './secrets.ts';
import { Identity } from './sign-in-codes.ts';

const memberColumns = { orgId: members.orgId, userId: members.userId, name: users.name, role: members.role };

export function bearerToken(headers: Headers): string | undefined {
  return /^bearer\s+(\S+)\s*$/i.exec(headers.get('authorization') ?? '')?.[1];
}

/** Without an org, the first that the user joined. */
export async function findMember(
  { db }: Pick<Services, 'db'>,
  { orgId, userId }: Identity,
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

async function holderOf({ db }: Services, which: SQL): Promise<Member> {
  const [member] = await db.identity
    .select({
      ...memberColumns,
      token: { id: apiTokens.id, readOnly: apiTokens.readOnly, expiresAt: apiTokens.expiresAt },
    })
    .from(apiTokens)
    .innerJoin(members, eq(members.id, apiTokens.memberId))
    .innerJoin(users, eq(users.id, members.userId))
    .where(which);
  if (!member)
    throw new Failure('unauthorized', 'This server does not know that token: it was revoked, or not copied whole.');
  if (member.token.expiresAt && member.token.expiresAt <= new Date())
    throw new Failure('unauthorized', 'That token has expired. Make a new one.');
  return member;
}

/** The browser's sign-in, whether or not its user is in any org. */
export async function browserOf({ auth }: Services, headers: Headers): Promise<Identity & { id: string }> {
  const found = headers.has('authorization') ? undefined : await auth.api.getSession({ headers });
  if (found) return { ...Identity.parse(found.session), id: found.session.id };
  throw new Failure(
    'unauthorized',
    'You are not signed in. Send `Authorization: Bearer TOKEN`, or sign in to the console.',
  );
}

/** A request with an Authorization header is judged by that alone, since it was spared the Origin check. */
export async function identify(services: Services, headers: Headers): Promise<Member> {
  if (headers.has('authorization'))
    return holderOf(services, eq(apiTokens.hash, hashSecret(bearerToken(headers) ?? '')));
  const { userId, orgId, tokenId } = await browserOf(services, headers);
  if (tokenId) return holderOf(services, eq(apiTokens.id, tokenId));
  const member = (await findMember(services, { userId, orgId })) ?? (await findMember(services, { userId }));
  if (member) return member;
  throw new Failure('unauthorized', 'You are in no org. Ask an admin for an invitation.');
}

/** Counted before it is looked up, so that a flood costs no query. */
export async function authenticate(services: Services, headers: Headers): Promise<Member> {
  await services.limits.request(hashSecret(bearerToken(headers) ?? headers.get('cookie') ?? ''));
  return identify(services, headers);
}
