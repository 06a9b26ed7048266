import { accounts, type Database, signIns, users, verifications } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { drizzleAdapter } from 'better-auth/adapters/drizzle';
import { createAuthEndpoint } from 'better-auth/api';
import { setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import type { Logger } from 'pino';
import { z } from 'zod';
import { basePathOf, type ServerConfig } from '../platform/config.ts';
import { hashSecret, newSecret } from './secrets.ts';

const Identity = z.object({ userId: z.uuid(), orgId: z.uuid() });
export type Identity = z.infer<typeof Identity>;

/** All that Farhand uses of better-auth. None of its own routes is mounted, so nobody can sign up. */
export interface Auth {
  createCode(identity: Identity): Promise<{ code: string; expiresAt: Date }>;
  /** Uses up the code. Returns the Set-Cookie values. */
  signIn(code: string, headers: Headers): Promise<string[]>;
  signOut(headers: Headers): Promise<string[]>;
  /** Who the request's cookie belongs to. */
  identify(headers: Headers): Promise<Identity | undefined>;
}

/** Long enough to find a phone, short enough that one left in a terminal's history is dead. */
const CODE_LIFETIME_MS = 15 * 60 * 1000;
const SIGN_IN_LIFETIME_SECONDS = 30 * 24 * 60 * 60;

function identifierOf(code: string): string {
  return `sign-in-link:${hashSecret(code)}`;
}

const signInWithCode = createAuthEndpoint(
  '/sign-in/code',
  { method: 'POST', body: z.object({ code: z.string() }) },
  async (request) => {
    const store = request.context.internalAdapter;
    const stored = await store.consumeVerificationValue(identifierOf(request.body.code));
    if (!stored || stored.expiresAt < new Date()) return { signedIn: false };
    const { userId, orgId } = Identity.parse(JSON.parse(stored.value));
    const user = await store.findUserById(userId);
    if (!user) return { signedIn: false };
    await setSessionCookie(request, { user, session: await store.createSession(userId, false, { orgId }) });
    return { signedIn: true };
  },
);

export function createAuth(db: Database, config: ServerConfig, secret: string, log: Logger): Auth {
  const auth = betterAuth({
    secret,
    baseURL: new URL(config.publicUrl).origin,
    database: drizzleAdapter(db.identity, {
      provider: 'pg',
      schema: { user: users, session: signIns, account: accounts, verification: verifications },
    }),
    session: {
      expiresIn: SIGN_IN_LIFETIME_SECONDS,
      disableSessionRefresh: true,
      additionalFields: { orgId: { type: 'string', input: false } },
    },
    advanced: {
      database: { generateId: 'uuid' },
      useSecureCookies: config.publicUrl.startsWith('https:'),
      // Cookies ignore ports, so two servers on one host need names of their own.
      cookiePrefix: `farhand-${hashSecret(`cookie:${secret}`).slice(0, 6)}`,
      defaultCookieAttributes: { path: basePathOf(config) || '/' },
    },
    telemetry: { enabled: false },
    logger: { log: (level, message) => log[level](message) },
    plugins: [{ id: 'sign-in-link', endpoints: { signInWithCode } }],
  });

  return {
    async createCode({ userId, orgId }) {
      const code = newSecret('fhs');
      const expiresAt = new Date(Date.now() + CODE_LIFETIME_MS);
      const value = JSON.stringify({ userId, orgId });
      await (await auth.$context).internalAdapter.createVerificationValue({
        identifier: identifierOf(code),
        value,
        expiresAt,
      });
      return { code, expiresAt };
    },
    async signIn(code, headers) {
      const answer = await auth.api.signInWithCode({ body: { code }, headers, returnHeaders: true });
      if (answer.response.signedIn) return answer.headers.getSetCookie();
      throw new Failure(
        'unauthorized',
        'This sign-in link was used already, or has expired. Run `farhand link` for a new one.',
      );
    },
    async signOut(headers) {
      return (await auth.api.signOut({ headers, returnHeaders: true })).headers.getSetCookie();
    },
    async identify(headers) {
      const found = await auth.api.getSession({ headers });
      return found ? Identity.parse(found.session) : undefined;
    },
  };
}
