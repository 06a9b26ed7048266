import { client } from '../../api/client.ts';
import { openSocket } from '../../api/reconnecting-socket.ts';

const DEADLINE_MS = 5000;
/** The socket stays this long, so that the key is through, and a second press is never taken for a double one. */
const LINGER_MS = 1000;

/** Presses one key in a terminal that need not be shown. It asks for no size, so nothing is resized. */
export function pressKey(sessionId: string, key: string): Promise<void> {
  const socket = openSocket(client.urlOf('GET /v1/sessions/{id}/terminal', { id: sessionId }));
  return new Promise<void>((resolve, reject) => {
    const fail = (): void =>
      reject(new Error('The machine could not be reached, so nothing was interrupted. Try again.'));
    const deadline = setTimeout(fail, DEADLINE_MS);
    socket.onclose = fail;
    socket.onmessage = ({ data }): void => {
      // Only the session's own host sends a snapshot, so the key will reach it.
      if (typeof data !== 'string' || JSON.parse(data).type !== 'snapshot') return;
      clearTimeout(deadline);
      Object.assign(socket, { onmessage: null, onclose: null }).send(new TextEncoder().encode(key));
      setTimeout(resolve, LINGER_MS);
    };
  }).finally(() => socket.close());
}
