import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { Failure } from '@farhand/protocol';
import { hasCode } from '@farhand/runner/state';

/** For a port that is free on both addresses. */
const ANY_PORT_TRIES = 10;
const REMEDY = 'Choose another with --local PORT, or any free one with --local 0.';

export interface Listening {
  port: number;
  close(): void;
}

async function listenOnBoth(wanted: number, accept: (socket: Socket) => void): Promise<Listening> {
  const servers: Server[] = [];
  const close = (): void => {
    for (const server of servers) server.close();
  };
  async function listen(host: string, port: number): Promise<number> {
    const server = createServer({ allowHalfOpen: true, noDelay: true, pauseOnConnect: true }, accept);
    await once(server.listen(port, host), 'listening');
    // A connection that could not be accepted is no reason to end the others.
    servers.push(server.on('error', ({ message }) => console.error(message)));
    return (server.address() as AddressInfo).port;
  }
  const port = await listen('127.0.0.1', wanted);
  await listen('::1', port).catch((error: unknown) => {
    // This machine has no IPv6.
    if (hasCode(error, 'EADDRNOTAVAIL', 'EAFNOSUPPORT')) return;
    close();
    throw error;
  });
  return { port, close };
}

/** Listens on both addresses that `localhost` may mean, and on no other. Its sockets come paused. */
export async function listenOnLoopback(port: number, accept: (socket: Socket) => void): Promise<Listening> {
  for (let tries = 1; ; tries++) {
    try {
      return await listenOnBoth(port, accept);
    } catch (cause) {
      if (hasCode(cause, 'EACCES'))
        throw new Failure('forbidden', `You may not listen on port ${port} on this machine. ${REMEDY}`, { cause });
      if (!hasCode(cause, 'EADDRINUSE')) throw cause;
      if (port !== 0 || tries === ANY_PORT_TRIES)
        throw new Failure('conflict', `Port ${port} is in use on this machine. ${REMEDY}`, { cause });
    }
  }
}
