import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { watched } from '../../../api/watched.ts';

/**
 * The ids of the session's turns that are undone. They are read again when `version` moves, and are watched, since
 * another session's turn may bring their changes back.
 */
export function useUndone(id: string, version: number | undefined, enabled: boolean): string[] | undefined {
  return useQuery({
    queryKey: ['turns', id, 'undone', version],
    queryFn: watched(async (api) =>
      (await api.list('GET /v1/sessions/{id}/turns', { id, query: { only: 'undone' } })).map((turn) => turn.id),
    ),
    placeholderData: keepPreviousData,
    enabled,
  }).data;
}
