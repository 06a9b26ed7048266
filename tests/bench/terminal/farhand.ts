import { once } from 'node:events';
import { WebSocket } from 'ws';
import type { Stack } from '../../support/stack.ts';
import { Client } from './client.ts';

/** A new shell session, watched through the API with a member's token. Like the console, it acknowledges each frame. */
export async function openFarhand(stack: Stack, repoId = stack.repo.id): Promise<Client & { pid: number }> {
  const { id, pid } = await stack.api.startSession(repoId);
  const client = await Client.open(async (onOutput) => {
    const socket = new WebSocket(`${stack.url}/v1/sessions/${id}/terminal`, {
      headers: { authorization: `Bearer ${stack.api.token}` },
      perMessageDeflate: false,
    });
    socket.on('message', (data: Buffer, isBinary) => isBinary && onOutput(data));
    await once(socket, 'open');
    return {
      send: (keys) => socket.send(keys),
      consumed: (bytes) => socket.send(JSON.stringify({ type: 'ack', bytes })),
      pause: () => socket.pause(),
      resume: () => socket.resume(),
      async close() {
        socket.terminate();
        const { status, body } = await stack.api.post(`/v1/sessions/${id}/stop`);
        if (status >= 300) throw new Error(`Could not stop a session: ${JSON.stringify(body)}`);
      },
    };
  });
  return Object.assign(client, { pid });
}
