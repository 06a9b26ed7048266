import type { IncomingMessage } from 'node:http';
import type { Answered } from '@farhand/client';
import { proxiedFetch, proxyFor } from '@farhand/runner/network';

async function readJson(response: IncomingMessage): Promise<unknown> {
  return JSON.parse((await response.setEncoding('utf8').toArray()).join(''));
}

/** `fetch` takes longer to load than all the rest of a command, so it is left for a proxy or a redirect. */
export async function request(url: string, init: RequestInit): Promise<Answered> {
  if (proxyFor(url)) return proxiedFetch(url, init);
  const http = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
  const body = init.body ? Buffer.from(init.body as string) : undefined;
  const headers = {
    'user-agent': 'farhand',
    ...(body && { 'content-length': body.length }),
    ...(init.headers as object),
  };
  const options = { method: init.method, headers, signal: init.signal ?? undefined };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    http.request(url, options, resolve).on('error', reject).end(body);
  });
  const status = response.statusCode ?? 0;
  if (status >= 300 && status < 400) {
    response.resume();
    return proxiedFetch(url, init);
  }
  const get = (name: string): string | null => response.headers[name.toLowerCase()]?.toString() ?? null;
  return { ok: status < 300, status, headers: { get }, json: () => readJson(response) };
}
