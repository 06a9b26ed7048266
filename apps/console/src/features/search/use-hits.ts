import type { SearchResults } from '@farhand/protocol';
import {
  type InfiniteData,
  keepPreviousData,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
} from '@tanstack/react-query';
import { client } from '../../api/client.ts';
import { RETRY_MS } from '../../api/query-client.ts';

export function isSearchable(q: string): boolean {
  return /[\p{L}\p{N}]/u.test(q);
}

/** Results are not polled, unless the index is behind or the server did not answer. */
export function useHits(q: string): UseInfiniteQueryResult<InfiniteData<SearchResults>> {
  return useInfiniteQuery({
    queryKey: ['search', q],
    queryFn: ({ pageParam }) => client.call('GET /v1/search', { query: { q, in: 'all', after: pageParam } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: SearchResults) => page.next,
    enabled: isSearchable(q),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) => (state.error || state.data?.pages[0]?.indexing ? RETRY_MS : false),
  });
}
