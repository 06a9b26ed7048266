import type { Message, MessageQuery, Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { watched } from '../../../api/watched.ts';
import { readResumeChain } from '../resume-chain.ts';
import { takesProse } from './send-to-agent.tsx';

/** The messages of this kind that the session was sent, or one that it resumed. Undefined until they are read. */
export function useFixRequests(session: Session, handOver: Required<MessageQuery>['handOver']): Message[] | undefined {
  const { data, isError } = useQuery({
    queryKey: ['fix-requests', session.id, handOver],
    queryFn: watched(async (api) => {
      const chain = await readResumeChain(session);
      const lists = chain.map((id) => api.list('GET /v1/sessions/{id}/messages', { id, query: { handOver } }));
      return (await Promise.all(lists)).flat();
    }),
    gcTime: 0,
    enabled: takesProse(session),
  });
  return data ?? (isError ? [] : undefined);
}
