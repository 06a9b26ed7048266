import { once } from 'node:events';
import { MAX_LINK_FRAME_BYTES } from '@farhand/protocol';
import { WebSocket } from 'ws';
import { socketRoute } from './network.ts';

export const HANDSHAKE_DEADLINE_MS = 8000;

/** Opens a WebSocket to the server, and returns it paused, so that no frame comes before its listener. */
export async function openSocket(url: string, token: string, stopped?: AbortSignal): Promise<WebSocket> {
  const attempt = new AbortController();
  const socket = new WebSocket(url, {
    ...(await socketRoute(url, attempt.signal)),
    headers: { authorization: `Bearer ${token}` },
    maxPayload: MAX_LINK_FRAME_BYTES,
    perMessageDeflate: false,
  });
  socket.once('open', () => socket.pause());
  const abort = (): void => {
    socket.terminate();
    attempt.abort();
  };
  const deadline = setTimeout(abort, HANDSHAKE_DEADLINE_MS);
  stopped?.addEventListener('abort', abort);
  try {
    await once(socket, 'open');
    return socket;
  } catch (error) {
    if (!attempt.signal.aborted) throw error;
    throw new Error(`the WebSocket handshake got no answer in ${HANDSHAKE_DEADLINE_MS / 1000} s`);
  } finally {
    clearTimeout(deadline);
    stopped?.removeEventListener('abort', abort);
  }
}
