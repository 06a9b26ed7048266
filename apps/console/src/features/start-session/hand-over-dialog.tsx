import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useRepos, useRunners } from '../../api/queries.ts';
import { watched } from '../../api/watched.ts';
import { isActive } from '../../shared/runs/is-active.ts';
import { sessionName } from '../../shared/sessions/session-words.ts';
import { Pending } from '../../ui/empty.tsx';
import { Modal } from '../../ui/modal.tsx';
import { consequencesFor } from './hand-over-consequences.ts';
import { HandOverForm } from './hand-over-form.tsx';

export function HandOverDialog({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const brief = useQuery({
    queryKey: ['brief', id],
    queryFn: watched((api) => api.call('GET /v1/sessions/{id}/brief', { id })),
    gcTime: 0,
  });
  const standing = useQuery({
    queryKey: ['sessions', id, 'hand-over'],
    queryFn: watched((api) =>
      Promise.all([
        api.call('GET /v1/sessions/{id}', { id }),
        api.list('GET /v1/runs', { query: { sessionId: id } }),
        api.list('GET /v1/sessions/{id}/messages', { id }),
      ]),
    ),
    gcTime: 0,
  });
  const [repos, runners] = [useRepos(), useRunners()];
  const [session, runs = [], messages = []] = standing.data ?? [];
  const repo = repos.data?.find((each) => each.id === session?.repoId);
  const runner = runners.data?.find((each) => each.id === session?.runnerId);
  const waiting = messages.filter(({ state, notBefore }) => state === 'queued' && !notBefore).length;
  const work = session ? `“${sessionName(session)}”` : 'this work';
  return (
    <Modal title="Hand over" description={`Another agent goes on with ${work} in the same folder.`} onClose={onClose}>
      {session && repo && runner && brief.data ? (
        <HandOverForm
          {...{ session, repo, runner, onClose }}
          made={brief.data}
          consequences={consequencesFor(session, runner, runs.some(isActive), waiting)}
        />
      ) : (
        <Pending error={brief.error ?? standing.error ?? repos.error ?? runners.error} />
      )}
    </Modal>
  );
}
