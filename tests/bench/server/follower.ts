import { once } from 'node:events';
import type { TimelineEvent } from '@farhand/protocol';
import { WebSocket } from 'ws';

/** Follows a session's timeline as the console does, and resolves at its first beat. */
export async function follow(
  url: string,
  { sessionId, token }: { sessionId: string; token: string },
  onEvent: (event: TimelineEvent) => void,
): Promise<WebSocket> {
  const socket = new WebSocket(`${url}/v1/sessions/${sessionId}/events/socket`, {
    headers: { authorization: `Bearer ${token}` },
  });
  socket.on('message', (data) => JSON.parse(data.toString()).items?.forEach(onEvent));
  await once(socket, 'message');
  return socket;
}
