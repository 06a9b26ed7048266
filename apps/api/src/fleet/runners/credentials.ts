import { createHmac, webcrypto } from 'node:crypto';
import { prepared, type RunnerRow, runnerSecrets, runners } from '@farhand/db';
import { Failure, type RunnerCredential } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { jwtVerify, SignJWT } from 'jose';
import { hashSecret } from '../../identity/secrets.ts';
import type { InOrg } from '../../platform/context.ts';
import type { Fleet } from '../context.ts';

/** It is used once, at once, to connect. */
const LINK_TOKEN_LIFETIME = '60s';
const AUDIENCE = 'farhand-link';

/** Importing a key takes longer than signing with it. */
const signingKeys = new Map<string, Promise<webcrypto.CryptoKey>>();

/** Derived, so that nothing signed for a cookie can pass as a link token. */
function signingKey({ secret }: Fleet): Promise<webcrypto.CryptoKey> {
  let key = signingKeys.get(secret);
  if (!key) {
    const bytes = createHmac('sha256', secret).update(AUDIENCE).digest();
    key = webcrypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign', 'verify']);
    signingKeys.set(secret, key);
  }
  return key;
}

const findOrg = prepared<{ runnerId: string; hash: string }, { orgId: string }>(
  ({ runnerId, hash }) =>
    sql`select org_id as "orgId" from ${runnerSecrets} where runner_id = ${runnerId} and hash = ${hash}`,
);

const findRunner = prepared<{ id: string }, { lastSeenAt: string | null }>(
  ({ id }) => sql`select to_json(last_seen_at) as "lastSeenAt" from ${runners} where id = ${id} and revoked_at is null`,
);

type Admitted = Pick<RunnerRow, 'id' | 'lastSeenAt'>;

async function requireNotRevoked(ctx: InOrg<Fleet>, id: string): Promise<Admitted> {
  const [runner] = await ctx.admissions.run(() => ctx.db.readInOrg(ctx.orgId, findRunner, { id }));
  if (runner) return { id, lastSeenAt: runner.lastSeenAt ? new Date(runner.lastSeenAt) : null };
  throw new Failure(
    'runner_revoked',
    `This runner was revoked. Pair it again with \`farhand login ${ctx.config.publicUrl}\`.`,
  );
}

export async function issueLinkToken(services: Fleet, { runnerId, secret }: RunnerCredential): Promise<string> {
  // Through the queue, or thousands that arrive together would all be let in before the first was counted.
  const [found] = await services.admissions.run(() =>
    findOrg(services.db.identity, { runnerId, hash: hashSecret(secret) }),
  );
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
    .sign(await signingKey(services));
}

export async function verifyLinkToken<Layer extends Fleet>(
  services: Layer,
  token: string,
): Promise<{ ctx: InOrg<Layer>; runner: Admitted }> {
  const { payload } = await jwtVerify<{ org: string; sub: string }>(token, await signingKey(services), {
    audience: AUDIENCE,
    algorithms: ['HS256'],
  }).catch((cause: unknown) => {
    throw new Failure('unauthorized', 'The link token is wrong or has expired. Ask /v1/link/token for another.', {
      cause,
    });
  });
  await services.limits.connection(payload.sub);
  const ctx = { ...services, orgId: payload.org };
  return { ctx, runner: await requireNotRevoked(ctx, payload.sub) };
}
