import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

/** Another site on the same port, told apart by the `Host` header. */
export interface Site {
  has(request: IncomingMessage): boolean;
  request(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Socket, head: Buffer): void;
}

/** The server's own listeners never see that site's requests. All requests wait until the site is known. */
export function divert(server: Server, site: Promise<Site>): void {
  const [serveOwn] = server.listeners('request') as [Site['request']];
  const [upgradeOwn] = server.listeners('upgrade') as [Site['upgrade']];
  server.off('request', serveOwn).off('upgrade', upgradeOwn);
  server.on('request', async (request, response) => {
    const other = await site;
    if (other.has(request)) other.request(request, response);
    else serveOwn(request, response);
  });
  server.on('upgrade', async (request, socket: Socket, head) => {
    // Node has taken its own listener off, and a client's reset would otherwise end the process.
    socket.on('error', () => socket.destroy());
    const other = await site;
    if (other.has(request)) other.upgrade(request, socket, head);
    else upgradeOwn(request, socket, head);
  });
}
