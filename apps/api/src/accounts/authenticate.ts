import { apiTokens, members } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import type { Member, Services } from '../platform/context.ts';
import type { Identity } from './auth.ts';
import { hashSecret } from './secrets.ts';

const memberColumns = { orgId: members.orgId, userId: members.userId, role: members.role };

export function bearerToken(headers: Headers): string | undefined {
  return /^bearer\s+(\S+)\s*$/i.exec(headers.get('authorization') ?? '')?.[1];
}

export async function findMember({ db }: Services, { orgId, userId }: Identity): Promise<Member | undefined> {
  const [member] = await db.identity
    .select(memberColumns)
    .from(members)
    .where(and(eq(members.orgId, orgId), eq(members.userId, userId)));
  return member;
}

/** A request with an Authorization header is judged by that alone, since it was spared the Origin check. */
export async function authenticate(services: Services, headers: Headers): Promise<Member> {
  if (headers.has('authorization')) {
    const [member] = await services.db.identity
      .select(memberColumns)
      .from(apiTokens)
      .innerJoin(members, eq(members.id, apiTokens.memberId))
      .where(eq(apiTokens.hash, hashSecret(bearerToken(headers) ?? '')));
    if (member) return member;
    throw new Failure('unauthorized', 'This server does not know that token. Check that you copied all of it.');
  }
  const identity = await services.auth.identify(headers);
  const member = identity && (await findMember(services, identity));
  if (member) return member;
  throw new Failure(
    'unauthorized',
    'You are not signed in. Send `Authorization: Bearer TOKEN`, or open a sign-in link.',
  );
}
