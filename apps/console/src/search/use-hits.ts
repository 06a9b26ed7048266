import type { SearchResults } from '@farhand/protocol';
import {
  type InfiniteData,
  keepPreviousData,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
} from '@tanstack/react-query';
import { POLL_INTERVAL_MS } from '../api/query-client.ts';
import { request } from '../api/request.ts';

export function isSearchable(q: string): boolean {
  return /[\p{L}\p{N}]/u.test(q);
}

/** Results hold still while they are read, unless the index is behind or the server did not answer. */
export function useHits(q: string): UseInfiniteQueryResult<InfiniteData<SearchResults>> {
  return useInfiniteQuery({
    queryKey: ['search', q],
    queryFn: ({ pageParam }) => request<SearchResults>('GET', `search?${new URLSearchParams({ q, after: pageParam })}`),
    initialPageParam: '',
    getNextPageParam: (page: SearchResults) => page.next,
    enabled: isSearchable(q),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) => (state.error || state.data?.pages[0]?.indexing ? POLL_INTERVAL_MS : false),
  });
}
