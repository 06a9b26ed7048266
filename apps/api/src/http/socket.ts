import { Failure } from '@farhand/protocol';
import { upgradeWebSocket } from '@hono/node-server';
import type { WebSocket } from 'ws';
import type { Services } from '../session/context.ts';
import type { Channel, RouteSocket } from './channel.ts';
import type { HttpContext } from './route.ts';

type Serve<Socket = WebSocket> = (socket: Socket, closed: AbortSignal) => void;

/** Upgrades a request that has already been authorised. `closed` aborts when the socket has gone. */
export function acceptSocket(services: Services, http: HttpContext, serve: Serve): Promise<Response> {
  if (http.req.header('upgrade')?.toLowerCase() !== 'websocket') {
    throw new Failure('invalid_request', 'This route is a WebSocket. Connect with a WebSocket client.');
  }
  return upgradeWebSocket(http, { onOpen: (_, { raw }) => takeOver(services, raw as WebSocket, serve) });
}

/** The same for a route that a console opens as a channel of its tab's socket. */
export async function acceptSocketOrChannel(
  services: Services,
  http: HttpContext,
  serve: Serve<RouteSocket>,
): Promise<Response> {
  const { channel } = http.env as { channel?: Channel };
  if (!channel) return acceptSocket(services, http, serve);
  if (!channel.closed.aborted) {
    void channel.tell({ type: 'opened', channel: channel.id });
    serve(channel, channel.closed);
  }
  return new Response();
}

/** Hono's listeners would keep the whole request in memory for as long as the socket lasts, and copy each message. */
function takeOver({ log }: Services, socket: WebSocket, serve: Serve): void {
  const serversOwn = socket.listeners('close') as (() => void)[];
  // It adds them as soon as this returns.
  queueMicrotask(() => {
    for (const event of ['message', 'close', 'error']) socket.removeAllListeners(event);
    for (const listener of serversOwn) socket.on('close', listener);
    const closed = new AbortController();
    socket.on('close', () => closed.abort()).on('error', (err) => log.debug({ err }, 'socket error'));
    try {
      serve(socket, closed.signal);
    } catch (err) {
      log.error({ err }, 'serving a socket failed');
      socket.terminate();
    }
  });
}
