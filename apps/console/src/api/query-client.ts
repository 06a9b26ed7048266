import { QueryCache, QueryClient } from '@tanstack/react-query';
import { client, failedWith } from './client.ts';
import { socketFailures } from './tab-socket.ts';
import { watchOf } from './watched.ts';

export const RETRY_MS = 3000;
export const SLOW_RETRY_MS = 15_000;

/** For an answer that must stay the same while a person reads it and decides. */
export const READ_ONCE = {
  refetchInterval: false,
  refetchOnWindowFocus: false,
  refetchOnReconnect: false,
  gcTime: 0,
} as const;

const isWatched = (query: object): boolean => watchOf(query)?.isWatched ?? false;

/** The sign-in, the org or the role has changed: fetching `me` again shows the page that explains it. */
function checkSignIn(error: unknown): void {
  if (failedWith(error, 'unauthorized', 'forbidden')) refresh('me');
}

const queryCache: QueryCache = new QueryCache({
  onError: (error, query): unknown => query.queryKey[0] !== 'me' && checkSignIn(error),
});

export const queryClient: QueryClient = new QueryClient({
  queryCache,
  defaultOptions: {
    queries: {
      refetchInterval: (query) => query.state.status === 'error' && !isWatched(query) && RETRY_MS,
      refetchOnMount: (query) => query.state.isInvalidated || !isWatched(query),
      refetchOnWindowFocus: (query) => !isWatched(query),
      refetchOnReconnect: (query) => !isWatched(query),
      retry: false,
      // A browser that calls itself offline can still reach a server on loopback.
      networkMode: 'always',
    },
    mutations: { networkMode: 'always' },
  },
});

queryCache.subscribe((event) => watchOf(event.query)?.onEvent(event));
window.addEventListener('visibilitychange', () => {
  for (const query of queryCache.getAll()) watchOf(query)?.sync();
});

/** A browser does not say why a socket failed, so a request finds out. If only sockets fail, each failure reads instead. */
socketFailures.subscribe(() => {
  if (!socketFailures.get()) return;
  const readAll = (): unknown =>
    socketFailures.get() > 1 &&
    queryClient.refetchQueries({ type: 'active', predicate: isWatched }, { cancelRefetch: false });
  client.call('GET /v1/me').then(readAll, checkSignIn);
});

/**
 * Reads again at once whatever is cached under this key. It asks over the socket where it can, since after a change of
 * network a request may be given a connection that is dead.
 */
export function refresh(...queryKey: string[]): void {
  const asked = queryCache
    .findAll({ queryKey })
    .filter((query) => query.queryKey[0] !== 'me' && watchOf(query)?.askAgain());
  void queryClient.invalidateQueries({ queryKey, predicate: (query) => !asked.includes(query) });
}
