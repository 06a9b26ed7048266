import type { Answered } from '@farhand/client';
import { proxiedFetch, proxyFor } from '@farhand/runner/network';
import nodeFetch, { type RequestInit as NodeRequestInit } from 'node-fetch';

/** Node's own `fetch` takes longer to load than all the rest of a command, so only a proxy gets that. */
export async function request(url: string, init: RequestInit): Promise<Answered> {
  return proxyFor(url) ? proxiedFetch(url, init) : nodeFetch(url, init as NodeRequestInit);
}
