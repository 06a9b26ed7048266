import { resumeChain, type Session } from '@farhand/protocol';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';

export type InWorkspace = Pick<Session, 'id' | 'workspaceId'>;

/** The ids of the sessions that this one resumed, oldest first, and then its own. */
export function readResumeChain({ id, workspaceId }: InWorkspace): Promise<string[]> {
  const query = { workspaceId, state: 'ended', limit: 1000 } as const;
  return queryClient.fetchQuery({
    queryKey: ['resume-chain', id],
    queryFn: async () => resumeChain(await client.list('GET /v1/sessions', { query }), id),
    staleTime: 15_000,
  });
}
