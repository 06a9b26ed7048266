// A browser keeps its HTTP connections through a network that dies in silence, and a request that is given one hangs.
// So once the socket has been found dead, requests go over its successor.
import { type OpenChannel, TAG_HEADER } from '@farhand/protocol';
import { type Channel, NOT_OPENED, pathsLost, tabSocket } from './tab-socket.ts';

const MAX_BODY_CHARACTERS = 100_000;
/** These are about the browser's cookie, which may be newer than the socket's. */
const NEEDS_COOKIE = /\/v1\/me(\/|$)/;

/** Resolves to nothing if the server takes no such request over the socket, and has not carried it out. */
function askOverSocket(url: string, { method, body, signal }: RequestInit): Promise<Response | undefined> {
  return new Promise<Response | undefined>((resolve, reject) => {
    const channel: Channel = {
      request: () => ({ url: new URL(url), once: { method, body } as OpenChannel['once'] }),
      onAnswer({ status, tag, body }) {
        tabSocket.remove(channel);
        resolve(new Response(body, { status, headers: tag ? { [TAG_HEADER]: tag } : {} }));
      },
      onClose(code) {
        tabSocket.remove(channel);
        if (code === NOT_OPENED) resolve(undefined);
        else reject(new Error('The socket broke.'));
      },
    };
    signal?.addEventListener('abort', () => channel.onClose?.(0));
    tabSocket.add(channel);
  });
}

/** The console's `fetch`. */
export async function request(url: string, init: RequestInit): Promise<Response> {
  const { method, body = '', signal } = init;
  const fits = typeof body === 'string' && body.length < MAX_BODY_CHARACTERS && !NEEDS_COOKIE.test(url);
  if (method !== 'GET') tabSocket.expectFrame();
  const answer = fits && pathsLost.get() > 0 && tabSocket.isUsable && (await askOverSocket(url, init));
  if (answer) return answer;

  const attempt = new AbortController();
  signal?.addEventListener('abort', () => attempt.abort());
  const unsubscribe = pathsLost.subscribe(() => attempt.abort());
  try {
    signal?.throwIfAborted();
    return await fetch(url, { ...init, signal: attempt.signal });
  } catch (error) {
    // A write may have been carried out, so only the person repeats it.
    if (method !== 'GET' || !attempt.signal.aborted || signal?.aborted) throw error;
    return request(url, init);
  } finally {
    unsubscribe();
  }
}
