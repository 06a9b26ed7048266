import { BEAT_INTERVAL_MS, SILENCE_LIMIT_MS } from '@farhand/protocol';
import type { RouteSocket } from './channel.ts';

/** Generous, since a ping waits behind output on a slow connection. */
const PONG_LIMIT_MS = 4 * SILENCE_LIMIT_MS;

/** Beats and pings until the socket closes, and ends one whose client has vanished without closing it. */
export function keepAlive(socket: RouteSocket, beat?: () => void): void {
  let heardAt = Date.now();
  const timer = setInterval(() => {
    if (Date.now() - heardAt > PONG_LIMIT_MS) {
      socket.terminate();
      return;
    }
    beat?.();
    socket.ping();
  }, BEAT_INTERVAL_MS);
  socket.on('pong', () => {
    heardAt = Date.now();
  });
  socket.on('close', () => clearInterval(timer));
}
