import type { Bot } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { watched } from '../../api/watched.ts';

/** The org's bots, each with this person's account in its app. */
export function useBots(): UseQueryResult<Bot[]> {
  return useQuery({ queryKey: ['bots'], queryFn: watched((api) => api.list('GET /v1/bots')) });
}
