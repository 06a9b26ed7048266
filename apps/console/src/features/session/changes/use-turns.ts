import { resumeChain, type Session, type Turn } from '@farhand/protocol';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { SLOW_POLL_INTERVAL_MS } from '../../../api/query-client.ts';

async function readTurns({ id: own, workspaceId }: Session): Promise<Turn[]> {
  const others = await client.list('GET /v1/sessions', { query: { workspaceId, state: 'ended', limit: 1000 } });
  const turns = resumeChain(others, own).map((id) => client.list('GET /v1/sessions/{id}/turns', { id }));
  return (await Promise.all(turns)).flat();
}

/** Oldest first, from those of the sessions that this one resumed. They are read again when `lastTurn` moves. */
export function useTurns(session: Session, lastTurn: number | undefined): Turn[] {
  const { data } = useQuery({
    queryKey: ['turns', session.id, lastTurn],
    queryFn: () => readTurns(session),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.status === 'error' && SLOW_POLL_INTERVAL_MS,
    enabled: session.agent,
  });
  return data ?? [];
}
