import { readSync } from 'node:fs';
import { Socket } from 'node:net';

/** A reset tells a TCP peer that it does not have everything, where a close would pass for the end. */
export function breakOff(stream: { destroy(error?: Error): unknown }, error?: Error): void {
  // One that has written its last byte may be shutting down, and cannot be reset.
  const canReset =
    stream instanceof Socket && !stream.destroyed && (!stream.writableEnded || stream.writableLength > 0);
  if (canReset) stream.resetAndDestroy();
  else stream.destroy(error);
}

/**
 * Node takes a reset that arrives together with the last bytes for a clean end, since libuv then does not read again.
 * This makes that read, so that what was cut short does not pass for whole. It needs the descriptor, which Node does
 * not offer: an empty write would also find the reset, but not on a socket whose own side has ended.
 */
export function noticeResets(socket: Socket): Socket {
  const push = socket.push.bind(socket);
  socket.push = (chunk, encoding) => {
    const { fd = -1 } = (socket as { _handle?: { fd?: number } })._handle ?? {};
    try {
      if (chunk === null && fd >= 0) readSync(fd, Buffer.alloc(1), 0, 1, null);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ECONNRESET') {
        socket.destroy(error as Error);
        return false;
      }
    }
    return push(chunk, encoding);
  };
  return socket;
}
