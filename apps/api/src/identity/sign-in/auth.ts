import { accounts, signIns, users, verifications } from '@farhand/db';
import type { BetterAuthOptions } from 'better-auth';
import { drizzleAdapter } from 'better-auth/adapters/drizzle';
import { APIError, createAuthEndpoint } from 'better-auth/api';
import { parseCookies, setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import { genericOAuth } from 'better-auth/plugins/generic-oauth';
import { z } from 'zod';
import { basePathOf } from '../../platform/config.ts';
import type { Platform } from '../../platform/context.ts';
import { auditAlone } from '../audit.ts';
import { findMember } from '../members.ts';
import { hashSecret } from '../secrets.ts';
import { Identity, identifierOf } from '../sign-in-links.ts';
import { joinFirstOrg, requireSignUpAllowed } from './sign-up-rules.ts';

const SIGN_IN_LIFETIME_SECONDS = 30 * 24 * 60 * 60;
/** Carries an invitation's code through the round trip to the OIDC provider. */
export const INVITATION_COOKIE = 'farhand-invitation';
export const OIDC_CALLBACK_PATH = '/v1/auth/callback/oidc';
const FOREIGN_KEY_VIOLATION = '23503';

const signInWithCode = createAuthEndpoint(
  '/sign-in/code',
  { method: 'POST', body: z.object({ code: z.string() }) },
  async (request) => {
    const store = request.context.internalAdapter;
    const stored = await store.consumeVerificationValue(identifierOf(request.body.code));
    const identity = stored && stored.expiresAt > new Date() && Identity.parse(JSON.parse(stored.value));
    const user = identity && (await store.findUserById(identity.userId));
    if (!identity || !user) throw new APIError('UNAUTHORIZED');
    const { orgId, tokenId } = identity;
    const session = await store.createSession(user.id, false, { orgId, tokenId }).catch((error: Error) => {
      // The token or the org that the link came from has gone since.
      const isOrphan = (error.cause as { code?: string } | undefined)?.code === FOREIGN_KEY_VIOLATION;
      throw isOrphan ? new APIError('UNAUTHORIZED') : error;
    });
    await setSessionCookie(request, { user, session });
    return {};
  },
);

/** What better-auth's hooks get of the request that caused them. */
type Call = { path?: string; headers?: Headers; body?: { invitation?: string } } | null;

type Profile = { name?: string; email?: string | null; email_verified?: unknown };

function invitationOf(call: Call): string | undefined {
  return call?.body?.invitation ?? parseCookies(call?.headers?.get('cookie') ?? '').get(INVITATION_COOKIE);
}

export interface AuthServices extends Platform {
  auth: ReturnType<typeof createAuth>;
}

/** What makes another better-auth read the same cookies and sign-ins. Its type is too long to write out. */
export function sharedOptions({ config, secret, log }: Platform) {
  const { publicUrl } = config;
  return {
    secret,
    session: {
      expiresIn: SIGN_IN_LIFETIME_SECONDS,
      disableSessionRefresh: true,
      additionalFields: {
        orgId: { type: 'string', input: false, required: false },
        tokenId: { type: 'string', input: false, required: false },
      },
    },
    // Farhand counts failures for each account, which better-auth's limit by address does not.
    rateLimit: { enabled: false },
    advanced: {
      database: { generateId: 'uuid' },
      useSecureCookies: publicUrl.startsWith('https:'),
      // Cookies ignore ports, so two servers on one host need names of their own.
      cookiePrefix: `farhand-${hashSecret(`cookie:${secret}`).slice(0, 6)}`,
      defaultCookieAttributes: { path: basePathOf(config) || '/' },
    },
    telemetry: { enabled: false },
    logger: { log: (level, message) => log[level](message) },
  } satisfies BetterAuthOptions;
}

/**
 * Of better-auth's own routes only the OIDC callback is mounted; ours call its functions. However a user comes to be
 * made, the same two hooks decide whether they may be, and give them their org. Its type is too long to write out.
 */
export function createAuth(platform: Platform) {
  const { db, config } = platform;
  const { oidc, publicUrl } = config;
  const provider = oidc && {
    providerId: 'oidc',
    discoveryUrl: `${oidc.issuer}/.well-known/openid-configuration`,
    clientId: oidc.clientId,
    clientSecret: oidc.clientSecret,
    scopes: ['openid', 'email', 'profile'],
    pkce: true,
    disableProviderLogout: true,
    mapProfileToUser: ({ name, email, email_verified }: Profile) => ({
      name: name || email?.split('@')[0],
      ...(oidc.trustsEmails && email_verified === undefined && { emailVerified: true }),
    }),
  };
  return betterAuth({
    ...sharedOptions(platform),
    baseURL: `${publicUrl}/v1/auth`,
    database: drizzleAdapter(db.identity, {
      provider: 'pg',
      schema: { user: users, session: signIns, account: accounts, verification: verifications },
    }),
    emailAndPassword: { enabled: true, autoSignIn: false },
    databaseHooks: {
      user: {
        create: {
          async before(_, call) {
            await requireSignUpAllowed(platform, invitationOf(call)).catch(({ message }: Error) => {
              throw new APIError('FORBIDDEN', { code: 'not_admitted', message });
            });
          },
          after: (user, call) => joinFirstOrg(platform, user, invitationOf(call)),
        },
      },
      session: {
        create: {
          async after(session, call) {
            const member = await findMember(platform, Identity.parse(session));
            const method = { '/sign-in/code': 'link', '/sign-in/email': 'password' }[call?.path ?? ''] ?? 'oidc';
            if (member) await auditAlone({ ...platform, ...member }, 'sign_in', null, { method });
          },
        },
      },
    },
    onAPIError: { errorURL: `${publicUrl}/sign-in` },
    plugins: [
      { id: 'sign-in-link', endpoints: { signInWithCode } },
      genericOAuth({ config: provider ? [provider] : [] }),
    ],
  });
}
