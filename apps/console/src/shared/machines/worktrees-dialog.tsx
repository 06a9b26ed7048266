import type { RemoveWorktree, Repo, Worktree } from '@farhand/protocol';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Field, PlainForm } from '../../ui/form.tsx';
import { Modal } from '../../ui/modal.tsx';

function WorktreeRow({ repoId, worktree }: { repoId: string; worktree: Worktree }): ReactNode {
  const { name, branch, unsaved, inUse } = worktree;
  const [typed, setTyped] = useState<string>();
  const remove = useMutation({
    mutationFn: (body: RemoveWorktree) => client.call('POST /v1/repos/{id}/worktrees/remove', { id: repoId, body }),
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['worktrees', repoId] }),
  });
  return (
    <li className="row worktree">
      <div className="row-main" title={worktree.path}>
        <strong className="clip">{branch ?? name}</strong>
        <span className="clip">
          {[inUse && 'A session is running here', unsaved].filter(Boolean).join(' · ') || 'Nothing uncommitted'}
        </span>
      </div>
      <IconButton
        label={`Remove ${name}`}
        icon={Trash2}
        disabled={inUse || remove.isPending}
        onClick={() => setTyped(typed === undefined ? '' : undefined)}
      />
      {typed !== undefined && (
        <PlainForm onSend={() => remove.mutate({ name, discard: typed || undefined, shown: { branch, unsaved } })}>
          {unsaved && (
            <Field
              label={`Type ${branch ?? name} to discard ${unsaved} for good`}
              autoFocus
              autoCapitalize="none"
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          )}
          <Button
            type="submit"
            look="danger"
            disabled={remove.isPending || (unsaved !== null && ![name, branch].includes(typed.trim()))}
          >
            {unsaved ? 'Discard and remove' : 'Remove worktree'}
          </Button>
          <ErrorNote error={remove.error} />
        </PlainForm>
      )}
    </li>
  );
}

export function WorktreesDialog({ repo, onClose }: { repo: Repo; onClose(): void }): ReactNode {
  // Each answer has git look through every worktree, so it is not polled.
  const { data, error } = useQuery({
    queryKey: ['worktrees', repo.id],
    queryFn: () => client.list('GET /v1/repos/{id}/worktrees', { id: repo.id }),
    refetchInterval: false,
    gcTime: 0,
  });
  return (
    <Modal
      title={`Worktrees of ${repo.name} on ${repo.runnerName}`}
      description="Removing one deletes its folder, with any files that git ignores. Its branch and commits stay."
      onClose={onClose}
    >
      {data ? (
        <ul className="card">
          {data.map((worktree) => (
            <WorktreeRow key={worktree.name} repoId={repo.id} worktree={worktree} />
          ))}
          {data.length === 0 && (
            <li className="row row-note">None yet. Choose New git worktree when you start a session.</li>
          )}
        </ul>
      ) : (
        <Pending error={error} />
      )}
    </Modal>
  );
}
