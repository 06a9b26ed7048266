import type { PullRequestOrNone } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { type WatchingClient, watched } from '../../../api/watched.ts';

/** Each read takes several requests of the owner's allowance at the forge. */
const FRESH_MS = 30_000;

/** One that `isShown` is read at once, and again while it is shown. Otherwise the server keeps the session's summary current. */
export function usePullRequest(id: string, { enabled = true, isShown = false }): UseQueryResult<PullRequestOrNone> {
  const read = (api: WatchingClient): Promise<PullRequestOrNone> =>
    api.call('GET /v1/sessions/{id}/pull-request', { id });
  return useQuery({
    queryKey: ['pull-request', id],
    queryFn: isShown ? watched(read) : () => read(client),
    staleTime: isShown ? 0 : FRESH_MS,
    enabled,
  });
}
