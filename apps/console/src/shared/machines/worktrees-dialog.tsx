import './worktrees.css';
import { useQuery } from '@tanstack/react-query';
import { BrushCleaning } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useRepos } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Modal } from '../../ui/modal.tsx';
import { startDialog } from '../sessions/open-start-dialog.ts';
import { TidyUp } from './tidy-up.tsx';
import { WorktreeRow } from './worktree-row.tsx';

type Props = { repoId: string; onClose(): void };

function WorktreeList({ repoId, onClose, onTidy }: Props & { onTidy(): void }): ReactNode {
  // Each answer has git look through every worktree, so it is not watched.
  const { data, error } = useQuery({
    queryKey: ['worktrees', repoId],
    queryFn: () => client.list('GET /v1/repos/{id}/worktrees', { id: repoId }),
    refetchInterval: false,
    gcTime: 0,
  });
  if (!data) return <Pending error={error} />;
  return (
    <>
      <ul className="card">
        {data.map((worktree) => (
          <WorktreeRow
            key={worktree.name}
            repoId={repoId}
            worktree={worktree}
            onStart={() => {
              onClose();
              const { name, branch, path } = worktree;
              startDialog.set({ repoId, folder: { place: { inWorktree: name }, branch, path } });
            }}
          />
        ))}
        {data.length === 0 && (
          <li className="row row-note">None yet. Choose New git worktree when you start a session.</li>
        )}
      </ul>
      {data.length > 0 && (
        <footer>
          <Button icon={BrushCleaning} onClick={onTidy}>
            Tidy up…
          </Button>
        </footer>
      )}
    </>
  );
}

export function WorktreesDialog({ repoId, onClose }: Props): ReactNode {
  const repo = useRepos().data?.find(({ id }) => id === repoId);
  const [isTidying, setTidying] = useState(false);
  const what = isTidying
    ? 'Tidying up removes those that are merged, hold nothing unsaved and have no session running.'
    : 'Removing one deletes its folder, with any folders in it that git ignores.';
  return (
    <Modal
      title={repo ? `Worktrees of ${repo.name} on ${repo.runnerName}` : 'Worktrees'}
      description={`${what} Branches and commits stay.`}
      onClose={onClose}
    >
      {isTidying ? (
        <TidyUp repoId={repoId} onBack={() => setTidying(false)} />
      ) : (
        <WorktreeList repoId={repoId} onClose={onClose} onTidy={() => setTidying(true)} />
      )}
    </Modal>
  );
}
