import {
  CHANNEL_SOCKETS,
  Failure,
  isWatchedRoute,
  type OpenChannel,
  type RouteName,
  SOCKET_CLOSE,
  WATCHED_BY_TIME,
} from '@farhand/protocol';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import type { Channel } from '../../http/channel.ts';
import { renderError } from '../../http/failure.ts';
import { type HttpContext, patternOf, type Route } from '../../http/route.ts';
import { TryLater } from '../../platform/rate-limits.ts';
import type { Tab } from './tab.ts';
import { Watch } from './watch.ts';

type ServeMember = NonNullable<Route['serveMember']>;

/** `incoming` is the request that opened the tab's socket. */
export type Opening = HttpBindings & { tab: Tab; channel: Channel; asked: OpenChannel };

const SECONDS: Partial<Record<RouteName, number>> = WATCHED_BY_TIME;

/** Counts a channel against the member's limits while it is open. */
async function admit({ tab: { ctx }, channel, incoming }: Opening, kind: 'streams' | 'watches'): Promise<void> {
  const release = ctx.connections.take(ctx, kind, incoming.socket);
  if (channel.closed.aborted) release();
  else channel.once('close', release);
  await ctx.limits.request(`channels:${ctx.token?.id ?? ctx.userId}`);
}

async function serveSocket(serve: ServeMember, http: HttpContext, opening: Opening): Promise<void> {
  await admit(opening, 'streams');
  await serve({ ...opening.tab.ctx }, http);
}

async function serveWatch(name: RouteName, serve: ServeMember, http: HttpContext, opening: Opening): Promise<void> {
  const { tab, channel, asked, incoming } = opening;
  const { ctx } = tab;
  await admit(opening, 'watches');
  if (channel.closed.aborted) return;

  async function read(use: (response: Response) => Promise<void>): Promise<boolean> {
    let release: (() => void) | undefined;
    try {
      release = ctx.connections.take(ctx, 'requests', incoming.socket);
      await use(await serve({ ...ctx }, http).catch((err: unknown) => renderError(ctx.log, http, err)));
      return true;
    } catch (error) {
      if (error instanceof TryLater) return false;
      throw error;
    } finally {
      release?.();
    }
  }

  const seconds = SECONDS[name];
  const watch = new Watch(channel, { ...asked, everyMs: seconds && seconds * 1000, read });
  tab.watches.set(channel.id, watch);
  await watch.run(ctx);
}

/** Leads a channel's path to its route. The route itself checks the member's rights, as for any request. */
export function channelRouter(routes: Route[]): Hono<{ Bindings: Opening }> {
  const router = new Hono<{ Bindings: Opening }>();
  for (const { name, serveMember } of routes) {
    const isSocket = CHANNEL_SOCKETS.some((each) => each === name);
    if (!serveMember || !(isSocket || isWatchedRoute(name))) continue;
    router.get(patternOf(name), async (http) => {
      const asRequest = http as unknown as HttpContext;
      if (isSocket) await serveSocket(serveMember, asRequest, http.env);
      else await serveWatch(name, serveMember, asRequest, http.env);
      return new Response();
    });
  }
  router.notFound(() => Promise.reject(new Failure('not_found', 'No channel has that path.')));
  router.onError((err, { env: { tab, channel } }) => {
    if (!(err instanceof Failure)) tab.ctx.log.error({ err }, 'serving a channel failed');
    channel.close(SOCKET_CLOSE.notOpened);
    return new Response();
  });
  return router;
}
