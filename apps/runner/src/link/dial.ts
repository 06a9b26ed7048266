import { ErrorBody, Failure, LinkToken, parseJson } from '@farhand/protocol';
import type { WebSocket } from 'ws';
import type { Pairing } from '../state/pairing.ts';
import { proxiedFetch } from './network.ts';
import { HANDSHAKE_DEADLINE_MS, openSocket } from './open-socket.ts';

/** The server is letting many runners in, and has said when this one should return. */
export class TurnedAway extends Error {
  readonly seconds: number;

  constructor(seconds: number) {
    super('it is busy letting other runners in');
    this.seconds = seconds;
  }
}

async function fetchToken({ url, runnerId, secret }: Pairing, stopped: AbortSignal): Promise<string> {
  const deadline = AbortSignal.timeout(HANDSHAKE_DEADLINE_MS);
  try {
    const response = await proxiedFetch(`${url}/v1/link/token`, {
      method: 'POST',
      // A kept connection dies with the link, unnoticed, and the next attempt would wait out its deadline on it.
      headers: { 'content-type': 'application/json', connection: 'close' },
      body: JSON.stringify({ runnerId, secret }),
      redirect: 'error',
      signal: AbortSignal.any([stopped, deadline]),
    });
    const body = parseJson(await response.text());
    const token = LinkToken.safeParse(body).data?.token;
    if (response.ok && token) return token;
    const seconds = Number(response.headers.get('retry-after'));
    if (response.status === 429 && seconds > 0) throw new TurnedAway(seconds);
    const refusal = ErrorBody.safeParse(body).data?.error;
    throw refusal ? new Failure(refusal.code, refusal.message) : new Error(`it answered HTTP ${response.status}`);
  } catch (error) {
    // This use of `deadline` also keeps it alive. Node 20 may collect one that only `AbortSignal.any` refers to.
    throw deadline.aborted ? new Error(`no answer in ${HANDSHAKE_DEADLINE_MS / 1000} s`) : error;
  }
}

/** Trades the runner's secret for a token and opens the link's socket, which it returns paused. */
export async function dial(pairing: Pairing, stopped: AbortSignal): Promise<WebSocket> {
  return openSocket(`${pairing.url}/v1/link`, await fetchToken(pairing, stopped), stopped);
}
