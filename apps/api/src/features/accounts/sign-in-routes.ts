import { Failure } from '@farhand/protocol';
import { setCookie } from 'hono/cookie';
import { collectDeviceToken, startDeviceLogin } from '../../fleet/runners/device-login.ts';
import { clientAddress } from '../../http/client-address.ts';
import { type HttpContext, openRoute, type Route } from '../../http/route.ts';
import { recheckStreamsOf } from '../../identity/access-changes.ts';
import { acceptInvitation, previewInvitation } from '../../identity/invitations.ts';
import { INVITATION_COOKIE, OIDC_CALLBACK_PATH } from '../../identity/sign-in/auth.ts';
import { browserOf } from '../../identity/sign-in/authenticate.ts';
import { refusedAs, signInWithPassword, signUp } from '../../identity/sign-in/passwords.ts';
import { enterOrg } from '../../identity/sign-in/switch-org.ts';
import { basePathOf } from '../../platform/config.ts';

const ROUND_TRIP_SECONDS = 600;

function withCookies(http: HttpContext, from: Headers, body: object = {}): Response {
  for (const cookie of from.getSetCookie()) http.header('Set-Cookie', cookie, { append: true });
  return http.json(body);
}

/** The ways in. None needs a member, and each checks what it is given. */
export const signInRoutes: Route[] = [
  openRoute('GET /v1/sign-in-options', async ({ config }) => ({
    signUp: config.signUp,
    oidc: config.oidc?.label ?? null,
  })),
  openRoute('POST /v1/sign-in', async (services, { body, http }) => {
    const { headers } = http.req.raw;
    if ('email' in body) return withCookies(http, await signInWithPassword(services, body, headers));
    const spent = new Failure(
      'unauthorized',
      'This sign-in link was used already, or has expired. Run `farhand link` for a new one.',
    );
    return withCookies(
      http,
      (await services.auth.api.signInWithCode({ body, headers, returnHeaders: true }).catch(refusedAs(spent))).headers,
    );
  }),
  openRoute('POST /v1/sign-up', async (services, { body, http }) => {
    await services.limits.anonymousStart(clientAddress(services, http.env.incoming));
    return withCookies(http, await signUp(services, body, http.req.raw.headers));
  }),
  openRoute('POST /v1/sign-out', async (services, { http }) => {
    const { headers } = http.req.raw;
    const { userId } = await browserOf(services, headers);
    const signedOut = await services.auth.api.signOut({ headers, returnHeaders: true });
    await recheckStreamsOf(services, userId);
    return withCookies(http, signedOut.headers);
  }),
  openRoute('POST /v1/sign-in/oidc', async ({ auth, config, limits }, { body, http }) => {
    if (!config.oidc)
      throw new Failure('not_found', 'This server has no single sign-on. The operator can set FARHAND_OIDC_ISSUER.');
    await limits.anonymousStart(clientAddress({ config }, http.env.incoming));
    const { publicUrl } = config;
    const cookie = {
      httpOnly: true,
      sameSite: 'Lax',
      secure: publicUrl.startsWith('https:'),
      path: basePathOf(config) || '/',
    } as const;
    setCookie(http, INVITATION_COOKIE, body.invitation ?? '', {
      ...cookie,
      maxAge: body.invitation ? ROUND_TRIP_SECONDS : 0,
    });
    const down = new Failure(
      'unavailable',
      'The single sign-on provider could not be reached when the server started. The operator should check it, and restart.',
    );
    const request = { provider: 'oidc', callbackURL: `${publicUrl}/`, errorCallbackURL: `${publicUrl}/sign-in` };
    const { response, headers } = await auth.api
      .signInSocial({ body: request, headers: http.req.raw.headers, returnHeaders: true })
      .catch(refusedAs(down));
    return withCookies(http, headers, { url: response.url });
  }),
  openRoute('GET /v1/auth/callback/oidc', ({ auth, config }, { http }) =>
    auth.handler(
      new Request(config.publicUrl + OIDC_CALLBACK_PATH + new URL(http.req.url).search, {
        headers: http.req.raw.headers,
      }),
    ),
  ),
  openRoute('POST /v1/invitations/preview', (services, { body }) => previewInvitation(services, body.code)),
  openRoute('POST /v1/invitations/accept', async (services, { body, http }) => {
    const browser = await browserOf(services, http.req.raw.headers);
    return enterOrg(services, browser, () => acceptInvitation(services, browser.userId, body.code));
  }),
  openRoute('POST /v1/device-logins', async (services, { body, http }) => {
    await services.limits.anonymousStart(clientAddress(services, http.env.incoming));
    return startDeviceLogin(services, body.name);
  }),
  openRoute('POST /v1/device-logins/token', (services, { body: { deviceCode, machine }, http }) =>
    services.limits.exchange(clientAddress(services, http.env.incoming), deviceCode, () =>
      collectDeviceToken(services, deviceCode, machine),
    ),
  ),
];
