import { readSync } from 'node:fs';
import type { Socket } from 'node:net';
import { hasCode } from './files.ts';

/**
 * Node takes a reset that arrives together with the last bytes for a clean end, since libuv then does not read again.
 * This makes that read, so that what was cut short does not pass for whole. Unlike a write, it also works on a socket
 * whose own side has ended.
 */
export function noticeResets(socket: Socket): Socket {
  const push = socket.push.bind(socket);
  socket.push = (chunk, encoding) => {
    const { fd = -1 } = (socket as { _handle?: { fd?: number } })._handle ?? {};
    try {
      if (chunk === null && fd >= 0) readSync(fd, Buffer.alloc(1), 0, 1, null);
    } catch (error) {
      if (hasCode(error, 'ECONNRESET')) {
        socket.destroy(error as Error);
        return false;
      }
    }
    return push(chunk, encoding);
  };
  return socket;
}
