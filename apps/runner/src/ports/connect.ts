import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { Failure } from '@farhand/protocol';
import { noticeResets } from '@farhand/protocol/streams';
import { hasCode } from '../os/files.ts';

const CONNECT_DEADLINE_MS = 10_000;
const NOBODY_THERE = ['ECONNREFUSED', 'ECONNRESET', 'EADDRNOTAVAIL', 'EAFNOSUPPORT', 'ENETUNREACH'];

export function nothingListens(port: number): Failure {
  return new Failure(
    'unavailable',
    `Nothing listens on port ${port}. Start the server in the session, then try again.`,
  );
}

/** Connects to the first of these addresses at which something listens. */
export async function connectToFirst(addresses: string[], port: number): Promise<Socket> {
  for (const host of addresses) {
    const socket = noticeResets(connect({ host, port, allowHalfOpen: true, noDelay: true }));
    // It may break before its user has it, who then finds that out from `errored`.
    socket.on('error', () => {});
    try {
      await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_DEADLINE_MS) });
      return socket;
    } catch (error) {
      socket.destroy();
      if (hasCode(error, 'ABORT_ERR', 'ETIMEDOUT'))
        throw new Failure('unavailable', `The program on port ${port} accepts no connections. Restart it.`);
      if (!hasCode(error, ...NOBODY_THERE)) throw error;
    }
  }
  throw nothingListens(port);
}
