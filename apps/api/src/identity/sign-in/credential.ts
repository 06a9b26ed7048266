import { apiTokens, signIns } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, gt } from 'drizzle-orm';
import { z } from 'zod';
import type { AsMember } from '../../platform/context.ts';
import type { Member } from '../../platform/member.ts';
import { findMember } from '../members.ts';
import type { AuthServices } from './auth.ts';
import { browserOf, holderOf } from './authenticate.ts';

/** Names the sign-in or the token of a request, and holds no secret. What was made from it ends when that does. */
export const Credential = z.object({
  orgId: z.uuid(),
  userId: z.uuid(),
  signInId: z.uuid().optional(),
  tokenId: z.uuid().optional(),
});
export type Credential = z.infer<typeof Credential>;

export async function credentialOf(ctx: AsMember<AuthServices>, headers: Headers): Promise<Credential> {
  const signInId = headers.has('authorization') ? undefined : (await browserOf(ctx, headers)).id;
  return { orgId: ctx.orgId, userId: ctx.userId, signInId, tokenId: ctx.token?.id };
}

export async function identifyCredential(services: AuthServices, credential: Credential): Promise<Member> {
  const { orgId, userId, signInId, tokenId } = credential;
  const isLive = signInId && and(eq(signIns.id, signInId), gt(signIns.expiresAt, new Date()));
  if (isLive && (await services.db.identity.$count(signIns, isLive)) === 0)
    throw new Failure('unauthorized', 'The sign-in that opened this has ended. Sign in, and open it again.');
  if (tokenId) return holderOf(services, eq(apiTokens.id, tokenId));
  const member = await findMember(services, { userId, orgId });
  if (!member) throw new Failure('forbidden', 'You are no longer in the org that this belongs to.');
  return member;
}
