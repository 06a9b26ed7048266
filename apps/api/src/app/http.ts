import { Failure, ROUTES, splitRoute, VERSION_HEADER } from '@farhand/protocol';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { routePath } from 'hono/route';
import { getPath } from 'hono/utils/url';
import manifest from '../../../../package.json' with { type: 'json' };
import { consoleApp } from '../http/console.ts';
import { renderError } from '../http/failure.ts';
import { refuseForeignPages } from '../http/foreign-pages.ts';
import { boundedBody, closeIfRefused, deferWhenCrowded, knownHost, safeHeaders } from '../http/guards.ts';
import { patternOf } from '../http/route.ts';
import { basePathOf } from '../platform/config.ts';
import type { Services } from '../session/context.ts';
import { routes } from './routes.ts';

export type App = Hono<{ Bindings: HttpBindings }>;

/** A proxy may pass the public path on or strip it. OAuth clients put it after the name of a well-known document. */
function ownPath(path: string, basePath: string): string {
  const [, wellKnown = '', rest = ''] = /^(\/\.well-known\/[^/]+)?(.*)$/s.exec(path) ?? [];
  const own = wellKnown + (`${rest}/`.startsWith(`${basePath}/`) ? rest.slice(basePath.length) : rest);
  // A person types this address, and a client derives the others from it.
  return own.replace(/^(\/mcp|\/\.well-known\/.+)\/$/, '$1') || '/';
}

export function createApp(services: Services, consoleDir: string): App {
  const { config, log } = services;
  const basePath = basePathOf(config);
  const app: App = new Hono({ getPath: (request) => ownPath(getPath(request), basePath) });

  app.post('/v1/link/token', deferWhenCrowded(services));
  app.use(async (http, next) => {
    const startedAt = performance.now();
    await next();
    const ms = performance.now() - startedAt;
    // The pattern, never the URL, which is the caller's text.
    const entry = { method: http.req.method, route: routePath(http), status: http.res.status };
    services.metrics?.requests.observe(entry, ms / 1000);
    log[http.req.method === 'GET' && http.res.ok ? 'debug' : 'info']({ ...entry, ms: Math.round(ms) }, 'request');
  });
  app.use(safeHeaders, knownHost(config), refuseForeignPages(config));

  for (const { name, serve } of routes) {
    const { method } = splitRoute(name);
    app.on(method, patternOf(name), 'upload' in ROUTES[name] ? closeIfRefused : boundedBody, (http) => {
      http.header('Cache-Control', 'no-store');
      http.header(VERSION_HEADER, manifest.version);
      return serve(services, http);
    });
  }
  app.route('/', consoleApp(consoleDir, basePath));

  app.notFound((http) =>
    renderError(log, http, new Failure('not_found', 'No such route. /v1/openapi.json lists them.')),
  );
  app.onError((err, http) => renderError(log, http, err));
  return app;
}
