import type { PullRequestOrNone } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { refresh } from '../../../api/query-client.ts';

/** Each read takes several requests of the owner's allowance at the forge. */
const READ_EVERY_MS = 30_000;

/** One that is `watched` is read at once, and again while it is shown. Otherwise the server keeps the session's summary current. */
export function usePullRequest(id: string, { enabled = true, watched = false }): UseQueryResult<PullRequestOrNone> {
  return useQuery({
    queryKey: ['pull-request', id],
    async queryFn() {
      const answer = await client.call('GET /v1/sessions/{id}/pull-request', { id });
      refresh('sessions', id);
      return answer;
    },
    refetchInterval: watched && READ_EVERY_MS,
    staleTime: watched ? 0 : READ_EVERY_MS,
    enabled,
  });
}
