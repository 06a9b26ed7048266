import type { ServerConfig } from '../../platform/config.ts';

/** Chrome's, Chromium's, Firefox's, Safari's and Edge's. */
const KNOWN_SERVICE =
  /^https:\/\/(fcm\.googleapis\.com|jmt17\.google\.com|([\w-]+\.)+(push\.services\.mozilla|push\.apple|notify\.windows)\.com)$/;

/** A subscriber chooses the address, so without this any member could aim the server at its own network. */
export function isPushService({ pushOrigins }: Pick<ServerConfig, 'pushOrigins'>, endpoint: string): boolean {
  const { origin, username, password } = new URL(endpoint);
  return !username && !password && (KNOWN_SERVICE.test(origin) || pushOrigins.includes(origin));
}
