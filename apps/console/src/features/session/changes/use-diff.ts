import type { ChangedFile, Diff } from '@farhand/protocol';
import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { READ_ONCE } from '../../../api/query-client.ts';
import { watched } from '../../../api/watched.ts';
import { type ChangesView, queryOf, turnOf } from './views.ts';

/** Each answer has git look through the whole folder. */
const RETRY_MS = 10_000;
const ALL_LINES = 1_000_000;

/** What a commit would hold. It is not watched, so that it stays the same while it is read. */
export function useUncommitted(sessionId: string): UseQueryResult<Diff> {
  return useQuery({
    queryKey: ['uncommitted', sessionId],
    queryFn: () => client.call('GET /v1/sessions/{id}/diff', { id: sessionId, query: { scope: 'uncommitted' } }),
    ...READ_ONCE,
    refetchInterval: ({ state }) => state.data === undefined && RETRY_MS,
  });
}

/** With a `path`, that file alone and unfolded, or that folder's files. A turn's diff is read once, since it stays the same. */
export function useDiff(sessionId: string, view: ChangesView, path?: string, enabled = true): UseQueryResult<Diff> {
  return useQuery({
    queryKey: ['diff', sessionId, view, path],
    queryFn: watched(
      (api) => api.call('GET /v1/sessions/{id}/diff', { id: sessionId, query: { ...queryOf(view), path } }),
      {
        isFinal: () => Boolean(turnOf(view)),
      },
    ),
    gcTime: 0,
    enabled,
  });
}

/** A file's diff with all its unchanged lines. It is read again only when its ordinary patch changes. */
export function useWholeFile(
  sessionId: string,
  view: ChangesView,
  { path, patch }: ChangedFile,
  enabled: boolean,
): UseQueryResult<Diff> {
  const query = { ...queryOf(view), path, context: ALL_LINES };
  return useQuery({
    queryKey: ['whole-file', sessionId, view, path, enabled && patch],
    queryFn: () => client.call('GET /v1/sessions/{id}/diff', { id: sessionId, query }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.status === 'error' && RETRY_MS,
    gcTime: 0,
    enabled,
  });
}
