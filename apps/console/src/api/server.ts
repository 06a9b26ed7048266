import { Store } from '../lib/store.ts';
import { windowIdentity } from './window-identity.ts';

/** With no trailing slash. The server may be mounted under a path. */
export const SERVER_URL: string = new URL('.', document.baseURI).href.slice(0, -1);

/** Whether Farhand itself answered the latest request. It says nothing of any machine. */
export const serverReachable = new Store(true);
let timesReached = 0;

export function noteReached(): void {
  timesReached++;
  if (!serverReachable.get()) serverReachable.set(true);
}

/** Gives what to call if a request that starts now gets no answer. That means nothing if others got through meanwhile. */
export function startRequest(): () => void {
  const before = timesReached;
  return () => timesReached === before && serverReachable.set(false);
}

/** A socket or a download cannot send headers, so its address names this window's org and person. */
export function withIdentity(url: URL): URL {
  for (const [name, id] of Object.entries(windowIdentity())) url.searchParams.set(name, id);
  return url;
}
