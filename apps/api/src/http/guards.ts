import { Failure, MAX_REQUEST_BYTES } from '@farhand/protocol';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import type { ServerConfig } from '../platform/config.ts';

type Guard = MiddlewareHandler<{ Bindings: HttpBindings }>;

/** A page on another site can point its own name at this address; its Host header then gives it away. */
export function knownHost(config: ServerConfig): Guard {
  const names = new Set(['localhost', '127.0.0.1', '[::1]', new URL(config.publicUrl).hostname, config.host]);
  return (http, next) => {
    // It is scraped by each node's own name, and takes a token that no page has.
    if (http.req.path === '/metrics') return next();
    const { hostname } = new URL(http.req.url);
    const address = http.env.incoming.socket.localAddress?.replace(/^::ffff:/, '');
    if (names.has(hostname) || hostname === address || hostname === `[${address}]`) return next();
    throw new Failure(
      'host_not_allowed',
      `This server does not answer as ${hostname}. Set FARHAND_PUBLIC_URL to the address that people use.`,
    );
  };
}

/** Browsers send our cookie with other sites' requests and sockets. They never add a bearer token. */
export function ownOrigin(config: ServerConfig): Guard {
  const publicOrigin = new URL(config.publicUrl).origin;
  return (http, next) => {
    const origin = http.req.header('origin');
    const isOwn = origin === undefined || origin === publicOrigin || origin === new URL(http.req.url).origin;
    if (isOwn || http.req.header('authorization')) return next();
    throw new Failure(
      'origin_not_allowed',
      `Requests from another site are refused. Open ${config.publicUrl} instead.`,
    );
  };
}

export const boundedBody: Guard = bodyLimit({
  maxSize: MAX_REQUEST_BYTES,
  onError: (http) => {
    // The rest of the body is never read, so the connection cannot carry another request.
    http.header('Connection', 'close');
    throw new Failure('too_large', `The request body is over the limit of ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`);
  },
});

/** An upload is refused without being read, so its connection cannot carry another request. */
export const closeIfRefused: Guard = async (http, next) => {
  await next();
  if (!http.res.ok) http.header('Connection', 'close');
};

export const safeHeaders: Guard = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    // xterm.js writes its own style elements.
    styleSrc: ["'self'", "'unsafe-inline'"],
    imgSrc: ["'self'", 'data:'],
    objectSrc: ["'none'"],
    baseUri: ["'self'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
});
