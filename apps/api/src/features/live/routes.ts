import { OpenChannel, parseJson } from '@farhand/protocol';
import { z } from 'zod';
import { type Route, route } from '../../http/route.ts';
import { acceptSocket } from '../../http/socket.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { channelRouter } from './channels.ts';
import { requestServer } from './requests.ts';
import { Tab } from './tab.ts';

/** The console's socket, whose channels stand for some of these routes. */
export function liveRoute(routes: Route[]): Route {
  const [router, serveRequest] = [channelRouter(routes), requestServer(routes)];
  return route('GET /v1/live', (ctx, { query, http: { req, env }, http }) => {
    const first = parseInput(z.array(OpenChannel.omit({ once: true })), parseJson(query.open ?? '[]'));
    const { headers } = req.raw;
    return acceptSocket(ctx, http, (socket, closed) => {
      const tab = new Tab(ctx, socket, async (tab, channel, asked) => {
        const opening = { ...env, tab, channel, asked };
        await (asked.once ? serveRequest(opening, headers) : router.request(asked.path, { headers }, opening));
      });
      for (const asked of first) tab.open(asked);
      void tab.stayAuthorised(headers, closed);
    });
  });
}
