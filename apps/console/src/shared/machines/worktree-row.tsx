import type { RemoveWorktree, Worktree } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { Play, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { newId } from '../../lib/new-id.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Field, PlainForm } from '../../ui/form.tsx';

export function WorktreeWords({ worktree, children }: { worktree: Worktree; children: ReactNode }): ReactNode {
  return (
    <div className="row-main" title={worktree.path}>
      <strong className="clip">{worktree.branch ?? worktree.name}</strong>
      <span>{children}</span>
    </div>
  );
}

function stateOf({ inUse, unsaved, merged, base }: Worktree): string {
  const facts = [
    inUse && 'A session is running here',
    base && !merged && `Not merged into ${base}`,
    unsaved && `Has ${unsaved}`,
  ];
  return facts.filter(Boolean).join(' · ') || (merged ? `Merged into ${base}` : 'Nothing unsaved');
}

type Props = { repoId: string; worktree: Worktree; onStart(): void };

export function WorktreeRow({ repoId, worktree, onStart }: Props): ReactNode {
  const { name, branch, unsaved, inUse } = worktree;
  const [typed, setTyped] = useState<string>();
  const [id] = useState(newId);
  const remove = useMutation({
    mutationFn: (body: RemoveWorktree) => client.call('POST /v1/repos/{id}/worktrees/remove', { id: repoId, body }),
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['worktrees', repoId] }),
  });
  return (
    <li className="row worktree">
      <WorktreeWords worktree={worktree}>{stateOf(worktree)}</WorktreeWords>
      <IconButton label={`Start a session in ${name}`} icon={Play} onClick={onStart} />
      <IconButton
        label={`Remove ${name}`}
        icon={Trash2}
        disabled={inUse || remove.isPending}
        onClick={() => setTyped(typed === undefined ? '' : undefined)}
      />
      {typed !== undefined && (
        <PlainForm onSend={() => remove.mutate({ id, name, discard: typed || undefined, shown: { branch, unsaved } })}>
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
