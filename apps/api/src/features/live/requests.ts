import { MAX_REQUEST_BYTES, ROUTES, type RouteSpec, SOCKET_CLOSE, splitRoute, TAG_HEADER } from '@farhand/protocol';
import { Hono } from 'hono';
import { renderError } from '../../http/failure.ts';
import { type HttpContext, patternOf, type Route } from '../../http/route.ts';
import type { Opening } from './channels.ts';

/** A member's route that takes and gives JSON. */
function fitsFrame({ name, serveMember }: Route): boolean {
  const spec: RouteSpec = ROUTES[name];
  const { method, path } = splitRoute(name);
  return !!serveMember && path.startsWith('/v1/') && !spec.upload && (method !== 'GET' || !!spec.result);
}

/** Serves a request that came as a channel. It is identified and counted as any request is. */
export function requestServer(routes: Route[]): (opening: Opening, headers: Headers) => Promise<void> {
  const router = new Hono<{ Bindings: Opening }>();
  for (const { name, serve } of routes.filter(fitsFrame)) {
    router.on(splitRoute(name).method, patternOf(name), async (http) => {
      const { tab, channel } = http.env;
      const asRequest = http as unknown as HttpContext;
      const response = await serve(tab.ctx, asRequest).catch((err: unknown) =>
        renderError(tab.ctx.log, asRequest, err),
      );
      const [{ status, headers }, body] = [response, await response.text()];
      await channel.tell({
        type: 'answer',
        channel: channel.id,
        status,
        tag: headers.get(TAG_HEADER) ?? undefined,
        body,
      });
      channel.end();
      return new Response();
    });
  }

  return async (opening, socketHeaders) => {
    const { tab, channel, asked } = opening;
    const headers = new Headers(socketHeaders);
    headers.set('farhand-org', tab.ctx.orgId);
    headers.set('farhand-user', tab.ctx.userId);
    const { method, body } = asked.once ?? {};
    // The request counts until its channel closes, as one over HTTP does until its response has.
    const env = { ...opening, outgoing: channel as unknown as Opening['outgoing'] };
    if (Buffer.byteLength(body ?? '') <= MAX_REQUEST_BYTES)
      await router.request(asked.path, { method, headers, body: method === 'GET' ? undefined : body }, env);
    channel.close(SOCKET_CLOSE.notOpened);
  };
}
