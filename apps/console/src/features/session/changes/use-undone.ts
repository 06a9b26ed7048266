import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { SLOW_POLL_INTERVAL_MS } from '../../../api/query-client.ts';

/**
 * The ids of the session's turns that are undone. They are read again when `version` moves, and now and then, since
 * another session's turn may bring their changes back.
 */
export function useUndone(id: string, version: number | undefined, enabled: boolean): string[] | undefined {
  return useQuery({
    queryKey: ['turns', id, 'undone', version],
    queryFn: async () =>
      (await client.list('GET /v1/sessions/{id}/turns', { id, query: { only: 'undone' } })).map((turn) => turn.id),
    placeholderData: keepPreviousData,
    refetchInterval: SLOW_POLL_INTERVAL_MS,
    enabled,
  }).data;
}
