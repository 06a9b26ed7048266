import { useQuery } from '@tanstack/react-query';
import { client } from '../../api/client.ts';

const SEEN_INTERVAL_MS = 60_000;

/** Keeps a session that is being read from being reaped. A query's polling stops while its tab is hidden. */
export function useSeen(sessionId: string, enabled: boolean): void {
  useQuery({
    queryKey: ['seen', sessionId],
    queryFn: () => client.call('POST /v1/sessions/{id}/seen', { id: sessionId }),
    refetchInterval: SEEN_INTERVAL_MS,
    enabled,
  });
}
