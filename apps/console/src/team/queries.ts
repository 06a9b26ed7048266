import type { OrgMember, SignInOptions } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useList } from '../api/queries.ts';
import { request } from '../api/request.ts';

export function useSignInOptions(): UseQueryResult<SignInOptions> {
  return useQuery({
    queryKey: ['sign-in-options'],
    queryFn: () => request<SignInOptions>('GET', 'sign-in-options'),
    refetchInterval: false,
  });
}

export function useMembers(): UseQueryResult<OrgMember[]> {
  return useList('members');
}
