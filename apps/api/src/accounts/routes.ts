import { orgs, users } from '@farhand/db';
import { Failure, Me, SignIn, SignInLink } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { type HttpContext, openRoute, type Route, route } from '../http/route.ts';

function withCookies(http: HttpContext, cookies: string[]): Response {
  for (const cookie of cookies) http.header('Set-Cookie', cookie, { append: true });
  return http.json({});
}

export const accountRoutes: Route[] = [
  route({ method: 'get', path: '/v1/me', summary: 'Who you are', result: Me }, async (ctx) => {
    const [found] = await ctx.db.identity
      .select({ user: { id: users.id, name: users.name, email: users.email }, org: { id: orgs.id, name: orgs.name } })
      .from(users)
      .innerJoin(orgs, eq(orgs.id, ctx.orgId))
      .where(eq(users.id, ctx.userId));
    if (!found) throw new Failure('unauthorized', 'Your account no longer exists.');
    return { ...found, role: ctx.role, publicUrl: ctx.config.publicUrl };
  }),

  route(
    {
      method: 'post',
      path: '/v1/sign-in-links',
      summary: 'Make a one-time sign-in link',
      result: SignInLink,
      status: 201,
    },
    async (ctx) => {
      const { code, expiresAt } = await ctx.auth.createCode(ctx);
      // In the fragment, which a browser sends to no server and so to no log.
      return { url: `${ctx.config.publicUrl}/sign-in#code=${code}`, code, expiresAt: expiresAt.toISOString() };
    },
  ),

  openRoute(
    { method: 'post', path: '/v1/sign-in', summary: "Trade a link's code for the console's cookie", body: SignIn },
    async ({ auth }, { body, http }) => withCookies(http, await auth.signIn(body.code, http.req.raw.headers)),
  ),

  route({ method: 'post', path: '/v1/sign-out', summary: 'Sign this browser out' }, async ({ auth }, { http }) =>
    withCookies(http, await auth.signOut(http.req.raw.headers)),
  ),
];
