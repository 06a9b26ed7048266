import type { Turn } from '@farhand/protocol';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { type InWorkspace, readResumeChain } from '../resume-chain.ts';

async function readTurns(session: InWorkspace): Promise<Turn[]> {
  const turns = (await readResumeChain(session)).map((id) => client.list('GET /v1/sessions/{id}/turns', { id }));
  return (await Promise.all(turns)).flat();
}

/** Oldest first, from those of the sessions that this one resumed. They are read again when `version` moves. */
export function useTurns(session: InWorkspace, version: number | undefined, enabled = true): Turn[] {
  const { data } = useQuery({
    queryKey: ['turns', session.id, version],
    queryFn: () => readTurns(session),
    placeholderData: keepPreviousData,
    enabled,
  });
  return data ?? [];
}
