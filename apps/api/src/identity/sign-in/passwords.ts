import { accounts, members, signIns, users } from '@farhand/db';
import { Failure, type SetPassword, type SignUp } from '@farhand/protocol';
import { isAPIError } from 'better-auth/api';
import { and, eq, ne, type SQL } from 'drizzle-orm';
import type { AsMember } from '../../platform/context.ts';
import type { Member } from '../../platform/member.ts';
import { recheckStreamsOf } from '../access-changes.ts';
import { auditAlone } from '../audit.ts';
import { voidSignInLinks } from '../sign-in-links.ts';
import { endsWithMachine } from '../tokens.ts';
import type { AuthServices } from './auth.ts';
import { browserOf, holderOfToken } from './authenticate.ts';
import { requireSignUpAllowed } from './sign-up-rules.ts';

/** Puts a refusal of better-auth's in our words. */
export function refusedAs(failure: Failure): (error: unknown) => never {
  return (error) => {
    throw isAPIError(error) && error.statusCode < 500 ? failure : error;
  };
}

export function passwordOf(userId: string): SQL | undefined {
  return and(eq(accounts.userId, userId), eq(accounts.providerId, 'credential'));
}

export async function hasPassword({ db }: AuthServices, userId: string): Promise<boolean> {
  return (await db.identity.$count(accounts, passwordOf(userId))) > 0;
}

/** Returns the headers that set the cookie. */
export function signInWithPassword(
  { auth, limits }: AuthServices,
  body: { email: string; password: string },
  headers: Headers,
): Promise<Headers> {
  const wrong = new Failure(
    'unauthorized',
    'That email and password do not match. The operator can reset a forgotten password.',
  );
  return limits.guess(
    body.email,
    async () => (await auth.api.signInEmail({ body, headers, returnHeaders: true }).catch(refusedAs(wrong))).headers,
  );
}

export async function signUp(services: AuthServices, body: SignUp, headers: Headers): Promise<Headers> {
  await requireSignUpAllowed(services, body.invitation);
  if (await services.db.identity.$count(users, eq(users.email, body.email))) {
    throw new Failure('conflict', 'That email has an account already. Sign in with it instead.');
  }
  await services.auth.api
    .signUpEmail({ body, headers })
    .catch(refusedAs(new Failure('invalid_request', 'That account could not be made. Check the email address.')));
  return signInWithPassword(services, { email: body.email, password: body.password }, headers);
}

const ASK_FOR_A_LINK = 'ask the operator for the link that `farhand admin reset-password` prints.';

async function hasLastingAccess({ db }: AuthServices, { token }: Member): Promise<boolean> {
  return !token || !(token.expiresAt || token.readOnly || (await endsWithMachine(db.identity, token.id)));
}

/** A password gives lasting access to all of a user's orgs. So tokens may set one only if together they give that already. */
async function requireWholeAccount(ctx: AsMember<AuthServices>, otherTokens: string[]): Promise<void> {
  const { db, userId } = ctx;
  if (!ctx.token) return;
  const hasSingleSignOn = (await db.identity.$count(accounts, eq(accounts.userId, userId))) > 0;
  if (hasSingleSignOn)
    throw new Failure('forbidden', `A token cannot set your password. Use single sign-on, or ${ASK_FOR_A_LINK}`);
  if (!(await hasLastingAccess(ctx, ctx)))
    throw new Failure(
      'forbidden',
      `A password would outlast the token that signed this browser in, which expires or ends with its machine. Sign in with the operator's token or the link that \`farhand up\` prints, or ${ASK_FOR_A_LINK}`,
    );
  const opened = new Set([ctx.orgId]);
  for (const token of otherTokens) {
    const holder = await holderOfToken(ctx, token).catch((error: unknown) => {
      throw error instanceof Failure && error.code === 'unauthorized' ? new Failure('forbidden', error.message) : error;
    });
    if (holder.userId === userId && (await hasLastingAccess(ctx, holder))) opened.add(holder.orgId);
  }
  if (opened.size >= (await db.identity.$count(members, eq(members.userId, userId)))) return;
  throw new Failure(
    'forbidden',
    `A password opens all your orgs, so one org's token cannot set it. Also give the operator's token for each of the others, or ${ASK_FOR_A_LINK}`,
  );
}

/** Every other browser is signed out. */
export async function setPassword(
  ctx: AsMember<AuthServices>,
  { password, current, tokens = [] }: SetPassword,
  headers: Headers,
): Promise<void> {
  const browser = await browserOf(ctx, headers).catch(() => {
    throw new Failure('forbidden', 'A password is set in the console, and not with a token.');
  });
  if (await hasPassword(ctx, ctx.userId)) {
    const body = { newPassword: password, currentPassword: current ?? '' };
    const wrong = new Failure('forbidden', 'That is not your current password.');
    await ctx.limits.guess(ctx.userId, () => ctx.auth.api.changePassword({ body, headers }).catch(refusedAs(wrong)));
  } else {
    await requireWholeAccount(ctx, tokens);
    await ctx.auth.api.setPassword({ body: { newPassword: password }, headers });
  }
  await voidSignInLinks(ctx.db, ctx.userId);
  await ctx.db.identity.delete(signIns).where(and(eq(signIns.userId, ctx.userId), ne(signIns.id, browser.id)));
  await recheckStreamsOf(ctx, ctx.userId);
  await auditAlone(ctx, 'password.set', ctx.userId, { user: ctx.name });
}
