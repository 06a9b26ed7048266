import { Failure } from '@farhand/protocol';
import { upgradeWebSocket } from '@hono/node-server';
import type { WebSocket } from 'ws';
import type { Services } from '../platform/context.ts';
import type { HttpContext } from './route.ts';

/** Upgrades a request that has already been authorised. `closed` aborts when the socket has gone. */
export function acceptSocket(
  services: Services,
  http: HttpContext,
  serve: (socket: WebSocket, closed: AbortSignal) => void,
): Promise<Response> {
  if (http.req.header('upgrade')?.toLowerCase() !== 'websocket') {
    throw new Failure('invalid_request', 'This route is a WebSocket. Connect with a WebSocket client.');
  }
  const closed = new AbortController();
  return upgradeWebSocket(http, {
    onOpen: (_, { raw }) => serve(raw as WebSocket, closed.signal),
    onClose: () => closed.abort(),
    onError: (event) => services.log.debug({ err: 'error' in event && event.error }, 'socket error'),
  });
}
