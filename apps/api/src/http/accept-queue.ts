import type { Server } from 'node:net';

/**
 * Node takes one connection from the kernel for each turn of its event loop, so a busy server can be seconds behind and
 * see no queue. Returns what counts the connections that it has taken since the last turn that found none waiting.
 */
export function countAcceptStreak(server: Server): () => number {
  let streak = 0;
  function endUnlessLonger(than: number): void {
    if (streak > than) setImmediate(endUnlessLonger, streak);
    else streak = 0;
  }
  server.on('connection', () => {
    if (++streak === 1) setImmediate(endUnlessLonger, 0);
  });
  return () => streak;
}
