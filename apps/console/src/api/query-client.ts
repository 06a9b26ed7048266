import { QueryCache, QueryClient } from '@tanstack/react-query';
import { failedWith } from './client.ts';

export const POLL_INTERVAL_MS = 3000;
export const SLOW_POLL_INTERVAL_MS = 15_000;

/** For an answer that must stay the same while a person reads it and decides. */
export const READ_ONCE = {
  refetchInterval: false,
  refetchOnWindowFocus: false,
  refetchOnReconnect: false,
  gcTime: 0,
} as const;

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, query): void => {
      // The sign-in, the org or the role has changed: fetching `me` again shows the page that explains it.
      if (failedWith(error, 'unauthorized', 'forbidden') && query.queryKey[0] !== 'me') refresh('me');
    },
  }),
  defaultOptions: {
    // The next poll is the retry. A browser that calls itself offline can still reach a server on loopback.
    queries: { refetchInterval: POLL_INTERVAL_MS, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

/** Fetches again whatever is cached under this key, without waiting for its next poll. */
export function refresh(...queryKey: string[]): void {
  void queryClient.invalidateQueries({ queryKey });
}
