import type { Bot } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { client } from '../../api/client.ts';

/** The org's bots, each with this person's account in its app. */
export function useBots(): UseQueryResult<Bot[]> {
  return useQuery({ queryKey: ['bots'], queryFn: () => client.list('GET /v1/bots') });
}
