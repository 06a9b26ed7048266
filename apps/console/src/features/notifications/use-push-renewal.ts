import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useMe } from '../../api/queries.ts';
import { renewPush, wantsPush } from '../../shared/account/push.ts';

const RETRY_INTERVAL_MS = 60_000;

/** Once for each load of the console, in a browser where this person turned notifications on. */
export function usePushRenewal(): UseQueryResult<null> {
  const userId = useMe().data?.user.id;
  return useQuery({
    queryKey: ['push', userId],
    queryFn: () => renewPush().then(() => null),
    enabled: () => userId !== undefined && wantsPush(userId),
    staleTime: Number.POSITIVE_INFINITY,
    refetchInterval: ({ state }) => state.status === 'error' && RETRY_INTERVAL_MS,
  });
}
