import { isIP } from 'node:net';
import { Failure, isLoopbackUrl } from '@farhand/protocol';
import { getProxyForUrl } from 'proxy-from-env';
import type { Dispatcher } from 'undici';
import type { ClientOptions } from 'ws';

const dispatchers = new Map<string, Dispatcher>();

/** As in curl, a name in NO_PROXY covers the names under it. */
function isExempt({ protocol, host, hostname }: URL): boolean {
  const labels = isIP(hostname) ? [host] : host.split('.');
  return labels.some((_, index) => !getProxyForUrl(`${protocol}//${labels.slice(index).join('.')}`));
}

/** The proxy that the environment names for an HTTP or HTTPS address. A server on this machine needs none. */
export function proxyFor(address: string): URL | undefined {
  const url = new URL(address);
  if ((url.protocol === 'http:' && isLoopbackUrl(address)) || isExempt(url)) return undefined;
  const named = getProxyForUrl(address);
  // A proxy with no scheme speaks plain HTTP, whatever it carries.
  const hasScheme = Object.values(process.env).includes(named);
  const proxy = URL.parse(hasScheme ? named : named.replace(/^https:/, 'http:'));
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  const variable = `${url.protocol.slice(0, -1).toUpperCase()}_PROXY`;
  throw new Failure('invalid_request', `The proxy is not an HTTP one. Set ${variable} to http://HOST:PORT.`);
}

/** `fetch`, through the proxy if there is one. */
export async function proxiedFetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const proxy = proxyFor(String(url))?.href;
  if (!proxy) return fetch(url, init);
  const undici = await import('undici');
  const dispatcher = dispatchers.get(proxy) ?? new undici.ProxyAgent(proxy);
  dispatchers.set(proxy, dispatcher);
  // Node's own fetch takes only a dispatcher of the undici that it was built with.
  return (undici.fetch as unknown as typeof fetch)(url, { ...init, dispatcher } as unknown as RequestInit);
}

/** What takes a WebSocket through the same proxy. Aborting `signal` hangs up on a proxy that does not answer. */
export async function socketRoute(url: string, signal: AbortSignal): Promise<ClientOptions> {
  const proxy = proxyFor(url);
  if (!proxy) return {};
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  return { agent: new HttpsProxyAgent(proxy, { signal }) };
}

/** `fetch` wraps the fault that a person can act on. */
export function rootCause(error: Error): NodeJS.ErrnoException {
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}
