import type { Tidied, TidyPlan, Worktree } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { counted } from '../../lib/counted.ts';
import { newId } from '../../lib/new-id.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { useAction } from '../../ui/use-action.ts';
import { WorktreeWords } from './worktree-row.tsx';

function Group({ title, worktrees }: { title: string; worktrees: (Worktree & { reason?: string })[] }): ReactNode {
  if (worktrees.length === 0) return null;
  return (
    <section className="worktree-group" aria-label={title}>
      <h3>{title}</h3>
      <ul className="card">
        {worktrees.map((worktree) => (
          <li key={worktree.name} className="row worktree">
            <WorktreeWords worktree={worktree}>{worktree.reason ?? `Merged into ${worktree.base}`}</WorktreeWords>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Plan({ plan }: { plan: TidyPlan }): ReactNode {
  return (
    <>
      {plan.notFetched && (
        <Callout tone="warn" title="Newer merges may be missing">
          <p className="text">{plan.notFetched}</p>
        </Callout>
      )}
      {plan.removable.length === 0 && <p role="status">No worktree can go yet.</p>}
      <Group title="Will be removed" worktrees={plan.removable} />
      <Group title="Will stay" worktrees={plan.kept} />
    </>
  );
}

function Outcome({ tidied }: { tidied: Tidied }): ReactNode {
  return (
    <>
      <p role="status">{`Removed ${counted(tidied.removed.length, 'worktree')}. Every branch is still there.`}</p>
      <Group title="Removed" worktrees={tidied.removed} />
      <Group title="Kept" worktrees={tidied.kept} />
    </>
  );
}

/** Lists what would go, and then removes just that. */
export function TidyUp({ repoId, onBack }: { repoId: string; onBack(): void }): ReactNode {
  const [id] = useState(newId);
  // The list must not change under a finger, so it is asked for once.
  const { data: plan, error } = useQuery({
    queryKey: ['tidy', id],
    queryFn: () => client.call('GET /v1/repos/{id}/worktrees/tidy', { id: repoId }),
    refetchInterval: false,
    staleTime: 'static',
    gcTime: 0,
  });
  const shown = plan?.removable.map(({ name, branch }) => ({ name, branch })) ?? [];
  const tidy = useAction({
    mutationFn: () => client.call('POST /v1/repos/{id}/worktrees/tidy', { id: repoId, body: { id, worktrees: shown } }),
  });
  return (
    <>
      {tidy.data ? <Outcome tidied={tidy.data} /> : plan ? <Plan plan={plan} /> : <Pending error={error} />}
      <ErrorNote error={tidy.error} />
      <footer>
        <Button autoFocus onClick={onBack}>
          Back
        </Button>
        {shown.length > 0 && !tidy.data && (
          <Button look="danger" disabled={tidy.isPending} onClick={() => tidy.mutate()}>
            {tidy.isPending ? 'Removing…' : `Remove ${counted(shown.length, 'worktree')}`}
          </Button>
        )}
      </footer>
    </>
  );
}
