import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { LookupFunction } from 'node:net';
import { Readable } from 'node:stream';
import { isPublicRoutableHost } from '@better-auth/core/utils/host';
import { Failure } from '@farhand/protocol';
import { type Resolve, resolveHost } from './resolve-host.ts';

export type PublicFetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

const WITHOUT_BODY = [204, 205, 304];

async function untilAborted(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
}

/** Rejects with a `Failure` if the address is not allowed, and with another error if its name gave no address in time. */
export async function addressesToDial(
  url: URL,
  listed: string[],
  signal: AbortSignal,
  resolve: Resolve = resolveHost,
): Promise<LookupAddress[]> {
  const [hostname, isListed] = [url.hostname.replace(/^\[|\]$/g, ''), listed.includes(url.origin)];
  const notPublic = new Failure(
    'forbidden',
    `${url.origin} is not a public address, and the operator has not listed it.`,
  );
  if (!isListed && !isPublicRoutableHost(hostname)) throw notPublic;
  if (!isListed && url.protocol !== 'https:') throw new Failure('forbidden', `${url.origin} does not use HTTPS.`);
  const addresses = await Promise.race([resolve(hostname, isListed), untilAborted(signal)]);
  if (isListed || addresses.every(({ address }) => isPublicRoutableHost(address))) return addresses;
  throw notPublic;
}

/**
 * A `fetch` for addresses that users give. It reaches public addresses over HTTPS, and the origins that the operator
 * listed. A name is resolved once, and only the addresses that were checked are dialled. A redirect is returned, and
 * never followed. The caller gives a signal, and bounds what it reads.
 */
export function publicFetch(listed: string[], resolve?: Resolve): PublicFetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    const signal = init?.signal ?? request.signal;
    const addresses = await addressesToDial(url, listed, signal, resolve);
    const checked: LookupFunction = (_name, _options, found) => found(null, addresses);
    const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
    const options = {
      method: request.method,
      headers: { 'user-agent': 'Farhand', ...Object.fromEntries(request.headers) },
      signal,
      agent: false,
      autoSelectFamily: true,
      lookup: checked,
    };
    const sent = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options).end(body);
    // With no listener for it, Node closes the socket and reports neither an answer nor an error.
    sent.on('upgrade', (_answer, socket) => {
      socket.destroy();
      sent.emit('error', Object.assign(new Error('It switched to another protocol.'), { code: 'EPROTO' }));
    });
    const [answer] = (await once(sent, 'response')) as [IncomingMessage];
    // From here on, a break shows as an error of the answer's body.
    sent.on('error', (error) => answer.destroy(error));
    return responseOf(answer);
  };
}

function responseOf(answer: IncomingMessage): Response {
  const status = answer.statusCode ?? 0;
  const headers = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (status >= 200 && status < 600 && !WITHOUT_BODY.includes(status))
    return new Response(Readable.toWeb(answer) as ReadableStream, { status, headers });
  answer.destroy();
  return new Response(null, { status, headers });
}
