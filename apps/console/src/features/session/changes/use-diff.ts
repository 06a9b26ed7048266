import type { Diff } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';

/** Each answer has git look through the whole folder. An agent's own edits ask for one sooner. */
const POLL_INTERVAL_MS = 10_000;

/** What a commit would hold. It is not polled, so that it stays the same while it is read. */
export function useUncommitted(sessionId: string): UseQueryResult<Diff> {
  return useQuery({
    queryKey: ['uncommitted', sessionId],
    queryFn: () => client.call('GET /v1/sessions/{id}/diff', { id: sessionId, query: { scope: 'uncommitted' } }),
    refetchInterval: ({ state }) => state.data === undefined && POLL_INTERVAL_MS,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });
}

/** With a `path`, that file alone, unfolded. */
export function useDiff(sessionId: string, path?: string, enabled = true): UseQueryResult<Diff> {
  return useQuery({
    queryKey: ['diff', sessionId, path],
    queryFn: () => client.call('GET /v1/sessions/{id}/diff', { id: sessionId, query: { path } }),
    refetchInterval: POLL_INTERVAL_MS,
    gcTime: 0,
    enabled,
  });
}
