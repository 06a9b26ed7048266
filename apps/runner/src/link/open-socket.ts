import { once } from 'node:events';
import { MAX_LINK_FRAME_BYTES } from '@farhand/protocol';
import { WebSocket } from 'ws';
import { socketRoute } from './network.ts';

export const HANDSHAKE_DEADLINE_MS = 8000;

/** Opens a WebSocket to the server, and returns it paused, so that no frame comes before its listener. */
export async function openSocket(url: string, token: string, stopped?: AbortSignal): Promise<WebSocket> {
  // Not the deadline's own signal, which would also close a socket that has opened.
  const proxyAttempt = new AbortController();
  const socket = new WebSocket(url, {
    ...(await socketRoute(url, proxyAttempt.signal)),
    headers: { authorization: `Bearer ${token}` },
    maxPayload: MAX_LINK_FRAME_BYTES,
    perMessageDeflate: false,
  });
  socket.once('open', () => socket.pause());
  const deadline = AbortSignal.timeout(HANDSHAKE_DEADLINE_MS);
  const signal = stopped ? AbortSignal.any([stopped, deadline]) : deadline;
  try {
    await once(socket, 'open', { signal });
    return socket;
  } catch (error) {
    if (!signal.aborted) throw error;
    // Ending a handshake raises an error, which only says that it was ended.
    socket.on('error', () => {}).terminate();
    proxyAttempt.abort();
    throw deadline.aborted
      ? new Error(`the WebSocket handshake got no answer in ${HANDSHAKE_DEADLINE_MS / 1000} s`)
      : error;
  }
}
