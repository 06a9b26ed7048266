import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { ownerCookie, withoutOthersCookies } from './cookie-owners.ts';
import type { Grant } from './grant.ts';

type Place = Pick<Grant, 'origin' | 'port' | 'name'>;

/** Of any Farhand server on this host, since cookies ignore ports. A cookie with no name is sent as its bare value. */
const FARHAND_COOKIE = /^[\s=]*(__Secure-|__Host-)?farhand-/i;
/** What proxies in front of the server add. With them, a dev server would judge `Origin` by the public host. */
const FROM_PROXIES = /^(forwarded$|x-forwarded-|x-real-ip$|tailscale-|cf-access-)/;
/** Each would act on more than the preview: on its whole host or site, or on the proxy in front. */
const BEYOND_THE_PAGE =
  /^(clear-site-data|strict-transport-security|alt-svc|nel|x-accel-.*|x-sendfile|(.*-)?cdn-cache-control|surrogate-control)$/;
const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]', '0.0.0.0', '[::]']);

/** Other pages of the same site get the cookie sent too. They may link to a preview, and do nothing else with it. */
export function isFromAnotherPage({ method, headers }: IncomingMessage, { origin }: Place): boolean {
  const site = headers['sec-fetch-site'];
  if (site === undefined) return headers.origin !== undefined && headers.origin !== origin;
  const isLink = method === 'GET' && headers['sec-fetch-dest'] === 'document';
  return site !== 'same-origin' && site !== 'none' && !isLink;
}

/** Makes a request look as it would from a browser on the machine itself. */
export function rewriteRequest(headers: IncomingHttpHeaders, { origin, port, name: preview }: Place): void {
  const local = new URL(`http://localhost:${port}`);
  for (const name of Object.keys(headers)) if (FROM_PROXIES.test(name)) delete headers[name];
  headers.host = local.host;
  if (headers.origin === origin) headers.origin = local.origin;
  if (headers.referer?.startsWith(`${origin}/`)) headers.referer = local.origin + headers.referer.slice(origin.length);
  else delete headers.referer;
  const cookies = withoutOthersCookies(headers.cookie?.split(';') ?? [], preview).filter(
    (cookie) => !FARHAND_COOKIE.test(cookie),
  );
  if (cookies.length > 0) headers.cookie = cookies.join(';').trim();
  else delete headers.cookie;
}

function relocate(location: string, { origin, port }: Place): string {
  const url = /^(https?:)?\/\//i.test(location) && URL.parse(location, 'http://localhost');
  const isLocal = url && LOOPBACK.has(url.hostname) && Number(url.port || 80) === port;
  return isLocal ? origin + url.pathname + url.search + url.hash : location;
}

/** `isShared` is for the one origin of all previews, where the cache must tell them apart by their cookie. */
export function rewriteAnswer(headers: IncomingHttpHeaders, place: Place, isShared: boolean): void {
  for (const name of Object.keys(headers)) if (BEYOND_THE_PAGE.test(name)) delete headers[name];
  if (headers.location) headers.location = relocate(headers.location, place);
  headers['set-cookie'] &&= headers['set-cookie']
    .filter((cookie) => !FARHAND_COOKIE.test(cookie))
    .map((cookie) => cookie.replace(/;\s*domain\s*=[^;]*/gi, ''))
    .flatMap((cookie) => (isShared ? [cookie, ownerCookie(cookie, place.name)] : cookie));
  // A cache that others share must not keep it.
  const kept = headers['cache-control']?.split(',').filter((part) => !/^\s*(public|private|s-maxage)\b/i.test(part));
  headers['cache-control'] = ['private', ...(kept ?? []).map((part) => part.trim())].join(', ');
  if (isShared) headers.vary = headers.vary ? `${headers.vary}, Cookie` : 'Cookie';
}
