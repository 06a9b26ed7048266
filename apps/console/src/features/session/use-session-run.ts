import { Failure, type Run, type Session } from '@farhand/protocol';
import { type UseMutationResult, useMutation, useQuery } from '@tanstack/react-query';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { watched } from '../../api/watched.ts';
import { isActive } from '../../shared/runs/is-active.ts';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';

type SessionRun = { run: Run | undefined; canStart: boolean; start: UseMutationResult<void, Error, string> };

/** The run that a session is in, and the way to start one with an objective. */
export function useSessionRun(session: Session): SessionRun {
  const canRun =
    abilitiesOf(session).hasProcess && session.state !== 'ended' && session.agent && session.supports.activity;
  const runs = useQuery({
    queryKey: ['runs', session.id],
    queryFn: watched((api) => api.call('GET /v1/runs', { query: { sessionId: session.id } })),
    enabled: canRun,
  });
  const start = useMutation({
    async mutationFn(objective: string) {
      const result = await client.call('POST /v1/tools/start_work', { body: { session: session.id, objective } });
      if (!result.ok) throw new Failure(result.code ?? 'internal', result.text);
    },
    onSettled: () => refresh('runs'),
  });
  const run = canRun ? runs.data?.items.find(isActive) : undefined;
  return { run, canStart: canRun && !run, start };
}
