import type { Server, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** Within the ten seconds that Docker allows between SIGTERM and SIGKILL. */
const DRAIN_DEADLINE_MS = 8000;
const POLL_MS = 10;

/** Returns what stops the server taking connections, and resolves once it has answered the requests that it has. */
export function prepareDrain(server: Server): () => Promise<void> {
  const open = new Set<ServerResponse>();
  const lastOnItsConnection = (response: ServerResponse): void => {
    response.shouldKeepAlive = false;
  };
  server.prependListener('request', (_, response) => {
    open.add(response.once('close', () => open.delete(response)));
    if (!server.listening) lastOnItsConnection(response);
  });
  // A GET whose answer has begun is a stream, or is safe to ask again.
  const mustFinish = ({ headersSent, req }: ServerResponse): boolean => !headersSent || req.method !== 'GET';

  return async () => {
    server.close();
    open.forEach(lastOnItsConnection);
    const deadline = Date.now() + DRAIN_DEADLINE_MS;
    while ([...open].some(mustFinish) && Date.now() < deadline) await sleep(POLL_MS);
  };
}
