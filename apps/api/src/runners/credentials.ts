import { createHmac, randomUUID } from 'node:crypto';
import { runnerSecrets, runners } from '@farhand/db';
import { Failure, type RunnerCredential, storable } from '@farhand/protocol';
import { and, eq, isNull } from 'drizzle-orm';
import { jwtVerify, SignJWT } from 'jose';
import { hashSecret, newSecret } from '../accounts/secrets.ts';
import { audit } from '../audit/record.ts';
import { requireRoom } from '../orgs/settings.ts';
import { type MemberContext, type OrgContext, type Services, transact } from '../platform/context.ts';

/** It is used once, at once, to connect. */
const LINK_TOKEN_LIFETIME = '60s';
const AUDIENCE = 'farhand-link';

/** Derived, so that nothing signed for a cookie can pass as a link token. */
function signingKey({ secret }: Services): Uint8Array {
  return createHmac('sha256', secret).update(AUDIENCE).digest();
}

export async function pairRunner(ctx: MemberContext, name: string): Promise<RunnerCredential> {
  if (ctx.role === 'viewer')
    throw new Failure('forbidden', 'A viewer cannot pair a machine. Ask an admin for another role.');
  await requireRoom(ctx, 'runners', await transact(ctx, (tx) => tx.$count(runners, isNull(runners.revokedAt))));
  const [runnerId, secret] = [randomUUID(), newSecret('fhr')];
  await ctx.db.identity.insert(runnerSecrets).values({ runnerId, orgId: ctx.orgId, hash: hashSecret(secret) });
  await transact(ctx, async (tx) => {
    await tx.insert(runners).values({ id: runnerId, ownerId: ctx.userId, name: storable(name) });
    await audit(tx, ctx, 'runner.paired', runnerId, { name });
  });
  return { runnerId, secret };
}

async function requireNotRevoked(ctx: OrgContext, runnerId: string): Promise<void> {
  const [runner] = await transact(ctx, (tx) => tx.select().from(runners).where(eq(runners.id, runnerId)));
  if (runner && !runner.revokedAt) return;
  throw new Failure(
    'runner_revoked',
    `This runner was revoked. Pair it again with \`farhand login ${ctx.config.publicUrl}\`.`,
  );
}

export async function issueLinkToken(services: Services, { runnerId, secret }: RunnerCredential): Promise<string> {
  const [found] = await services.db.identity
    .select()
    .from(runnerSecrets)
    .where(and(eq(runnerSecrets.runnerId, runnerId), eq(runnerSecrets.hash, hashSecret(secret))));
  if (!found) {
    const remedy = `Pair it with \`farhand login ${services.config.publicUrl}\`.`;
    throw new Failure('unauthorized', `This server does not know this runner. ${remedy}`);
  }
  await requireNotRevoked({ ...services, orgId: found.orgId }, runnerId);
  return new SignJWT({ org: found.orgId })
    .setProtectedHeader({ alg: 'HS256' })
    .setSubject(runnerId)
    .setAudience(AUDIENCE)
    .setExpirationTime(LINK_TOKEN_LIFETIME)
    .sign(signingKey(services));
}

export async function verifyLinkToken(
  services: Services,
  token: string,
): Promise<{ ctx: OrgContext; runnerId: string }> {
  const { payload } = await jwtVerify<{ org: string; sub: string }>(token, signingKey(services), {
    audience: AUDIENCE,
    algorithms: ['HS256'],
  }).catch((cause: unknown) => {
    throw new Failure('unauthorized', 'The link token is wrong or has expired. Ask /v1/link/token for another.', {
      cause,
    });
  });
  const ctx = { ...services, orgId: payload.org };
  await requireNotRevoked(ctx, payload.sub);
  return { ctx, runnerId: payload.sub };
}
