import { members, users } from '@farhand/db';
import { eq } from 'drizzle-orm';
import { confirmDeviceLogin } from '../../fleet/runners/device-login.ts';
import { browserRoute, onePage, type Route, route } from '../../http/route.ts';
import { getOrg } from '../../identity/orgs.ts';
import { hasPassword, setPassword } from '../../identity/sign-in/passwords.ts';
import { listMemberships } from '../../identity/sign-in/switch-org.ts';
import { createSignInLink } from '../../identity/sign-in-links.ts';
import { createToken, listTokens, revokeToken } from '../../identity/tokens.ts';
import { personOf } from '../../platform/member.ts';

export const accountRoutes: Route[] = [
  route('GET /v1/me', async (ctx) => {
    const [user] = await ctx.db.identity.select().from(users).where(eq(users.id, ctx.userId));
    const { id, name } = await getOrg(ctx);
    return {
      user: { ...personOf(ctx), email: user?.email ?? '' },
      org: { id, name },
      role: ctx.role,
      readOnly: ctx.token?.readOnly ?? false,
      tokenId: ctx.token?.id,
      hasPassword: await hasPassword(ctx, ctx.userId),
      publicUrl: ctx.config.publicUrl,
    };
  }),
  browserRoute('GET /v1/account', async (ctx) => {
    const { userId, orgId, tokenId } = ctx.browser;
    const [user] = await ctx.db.identity.select().from(users).where(eq(users.id, userId));
    const orgs = await listMemberships(ctx, userId, tokenId && orgId);
    return {
      user: { id: userId, name: user?.name ?? '', email: user?.email ?? '' },
      orgs,
      otherOrgs: (await ctx.db.identity.$count(members, eq(members.userId, userId))) - orgs.length,
    };
  }),
  route('PUT /v1/me/password', (ctx, { body, http }) => setPassword(ctx, body, http.req.raw.headers)),
  route('POST /v1/sign-in-links', ({ db, config, userId, orgId, token }) =>
    createSignInLink(db, config.publicUrl, { userId, orgId, tokenId: token?.id }),
  ),
  route('POST /v1/device-logins/confirm', (ctx, { body }) => confirmDeviceLogin(ctx, body.userCode, body.approve)),
  route('GET /v1/tokens', async (ctx) => onePage(await listTokens(ctx))),
  route('POST /v1/tokens', (ctx, { body }) => createToken(ctx, body)),
  route('DELETE /v1/tokens/{id}', (ctx, { id }) => revokeToken(ctx, id())),
];
