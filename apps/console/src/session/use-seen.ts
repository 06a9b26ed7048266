import { useQuery } from '@tanstack/react-query';
import { sessionPath } from '../api/queries.ts';
import { request } from '../api/request.ts';

const SEEN_INTERVAL_MS = 60_000;

/** Keeps a session that is being read from being reaped. A query's polling stops while its tab is hidden. */
export function useSeen(sessionId: string, enabled: boolean): void {
  useQuery({
    queryKey: ['seen', sessionId],
    queryFn: () => request('POST', `${sessionPath(sessionId)}/seen`),
    refetchInterval: SEEN_INTERVAL_MS,
    enabled,
  });
}
