import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { SLOW_POLL_INTERVAL_MS } from '../../../api/query-client.ts';

/**
 * The ids of the session's turns that are undone. They are read again when `lastRestore` moves, and now and then, since
 * an undo from another session of the workspace is not on this timeline.
 */
export function useUndone(id: string, lastRestore: number | undefined, enabled: boolean): string[] | undefined {
  return useQuery({
    queryKey: ['turns', id, 'undone', lastRestore],
    queryFn: async () =>
      (await client.list('GET /v1/sessions/{id}/turns', { id, query: { only: 'undone' } })).map((turn) => turn.id),
    placeholderData: keepPreviousData,
    refetchInterval: SLOW_POLL_INTERVAL_MS,
    enabled,
  }).data;
}
