// Previews that share an origin share a cookie jar. So each `HttpOnly` cookie gets a companion that names the preview
// which set it, and goes to that one alone. Any other cookie can be read and written by a page, and has no owner.

/** Like all of Farhand's cookies, a dev server can neither get nor set it. */
const OWNER_PREFIX = 'farhand-owner-of-';
const HTTP_ONLY = /;\s*httponly\s*(;|$)/i;

const nameOf = (cookie: string): string => cookie.replace(/[=;].*/s, '').trim();

/** The companion of one `Set-Cookie` header, with the same path and the same life. */
export function ownerCookie(setCookie: string, preview: string): string {
  const attributes = setCookie.replace(/^[^;]*/, '');
  return `${OWNER_PREFIX}${nameOf(setCookie)}=${preview}${attributes}${HTTP_ONLY.test(setCookie) ? '' : '; Max-Age=0'}`;
}

/** Takes the parts of a `Cookie` header. */
export function withoutOthersCookies(cookies: string[], preview: string): string[] {
  const owners = cookies.map((cookie) => cookie.trim()).filter((cookie) => cookie.startsWith(OWNER_PREFIX));
  const ofOthers = new Set(owners.filter((owner) => !owner.endsWith(`=${preview}`)).map(nameOf));
  return cookies.filter((cookie) => !ofOthers.has(OWNER_PREFIX + nameOf(cookie)));
}
