import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, SILENCE_LIMIT_MS } from '@farhand/protocol';
import type { openSocket } from '@farhand/runner';
import type { Client } from './client.ts';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 3000;

export type Socket = Awaited<ReturnType<typeof openSocket>>;

export interface SocketUser {
  /** Asked again for each attempt, so that it can carry a cursor. */
  url(): URL;
  /** Returns what takes this connection's frames. */
  onOpen(socket: Socket): (data: Buffer, isBinary: boolean) => void;
  /** A connection, or an attempt at one, has ended. Another follows, unless this throws or aborts the signal. */
  onBreak(): Promise<void>;
}

/** Resolves when the socket has closed, gone silent or been given up, with whether anything came through it. */
function readUntilBreak(socket: Socket, user: SocketUser, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    let hasHeard = false;
    const drop = (): void => socket.terminate();
    const silence = setTimeout(drop, SILENCE_LIMIT_MS);
    const onFrame = user.onOpen(socket);
    signal.addEventListener('abort', drop);
    socket.on('error', drop).on('message', (data: Buffer, isBinary) => {
      hasHeard = true;
      silence.refresh();
      if (!signal.aborted) onFrame(data, isBinary);
    });
    socket.on('close', () => {
      clearTimeout(silence);
      signal.removeEventListener('abort', drop);
      resolve(hasHeard);
    });
    socket.resume();
  });
}

/** Keeps a WebSocket to the server open until `signal` aborts. It fails if the first one does not open. */
export async function stayConnected(client: Client, user: SocketUser, signal: AbortSignal): Promise<void> {
  const { openSocket } = await import('@farhand/runner');
  for (let failures = 0, isFirst = true; !signal.aborted; isFirst = false) {
    const socket = await openSocket(user.url().href, client.token, signal).catch((cause: Error) => {
      if (!isFirst || signal.aborted) return undefined;
      const fault = `Cannot open a WebSocket to ${client.url} (${cause.message}).`;
      throw new Failure('unavailable', `${fault} Run \`farhand doctor\`.`, { cause });
    });
    failures = socket && (await readUntilBreak(socket, user, signal)) ? 0 : failures + 1;
    if (!signal.aborted) await user.onBreak();
    if (!signal.aborted) await sleep(Math.min(FIRST_RETRY_MS * 2 ** failures, MAX_RETRY_MS));
  }
}
