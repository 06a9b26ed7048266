import { Failure } from '@farhand/protocol';
import type { MiddlewareHandler } from 'hono';
import { OIDC_CALLBACK_PATH } from '../identity/sign-in/auth.ts';
import { isLocalName, type ServerConfig } from '../platform/config.ts';

const API_PATH = /^\/(v1|mcp)(\/|$)/;

/**
 * Browsers send our cookie with the requests and sockets of other pages, such as a preview on the same host. They never
 * add a bearer token. Another page may still link to the console's own pages, which act only by calling the API.
 */
export function refuseForeignPages({ publicUrl, previewUrl }: ServerConfig): MiddlewareHandler {
  const own = new URL(publicUrl);
  // A browser sends `Sec-Fetch-Site` only over HTTPS and to loopback. Elsewhere a preview could leave no trace at all.
  const needsProof = previewUrl !== undefined && own.protocol === 'http:' && !isLocalName(own.hostname);
  return ({ req }, next) => {
    if (req.header('authorization')) return next();
    const isApi = API_PATH.test(req.path) && req.path !== OIDC_CALLBACK_PATH;
    const site = isApi ? req.header('sec-fetch-site') : undefined;
    const page = req.header('origin') ?? (isApi && !site ? req.header('referer') : undefined);
    const isForeign =
      (site !== undefined && site !== 'same-origin' && site !== 'none') ||
      (page !== undefined && ![own.origin, new URL(req.url).origin].includes(URL.parse(page)?.origin ?? '')) ||
      (needsProof && isApi && !site && !page && req.header('cookie') !== undefined);
    if (!isForeign) return next();
    throw new Failure('origin_not_allowed', `Requests from another site are refused. Open ${publicUrl} instead.`);
  };
}
