import {
  type Diff,
  MAX_PULL_REQUEST_BODY,
  MAX_PULL_REQUEST_TITLE,
  type OpenPullRequest,
  type PullRequestTarget,
  type Session,
} from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { client, failedWith } from '../../../api/client.ts';
import { queryClient, refresh } from '../../../api/query-client.ts';
import { counted } from '../../../lib/counted.ts';
import { useRequestIds } from '../../../lib/use-request-ids.ts';
import { useDraft } from '../../../shared/drafts/use-draft.ts';
import { useSuggestedDraft } from '../../../shared/drafts/use-suggested-draft.ts';
import { GitError, WHILE_GIT_IS_BUSY } from '../../../shared/git/git-error.tsx';
import { Button } from '../../../ui/button.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Field, PlainForm } from '../../../ui/form.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { FromBaseNote } from '../landing/from-base-note.tsx';
import { shownPush } from '../landing/steps.ts';

type Props = { session: Session; diff: Diff; target: PullRequestTarget; onClose(): void; onDone(words: string): void };

export function OpenForm({ session, diff, target, onClose, onDone }: Props): ReactNode {
  const { id, workspaceId } = session;
  const [title, setTitle] = useSuggestedDraft(`pull-title:${workspaceId}`, session.title ?? diff.branch ?? '');
  const [body, setBody] = useDraft(`pull-body:${workspaceId}`);
  const [draft, setDraft] = useState(false);
  const idFor = useRequestIds();
  const open = useAction({
    mutationFn: (wanted: Omit<OpenPullRequest, 'id'>) =>
      client.call('POST /v1/sessions/{id}/pull-request', { id, body: { id: idFor(wanted), ...wanted } }),
    ...WHILE_GIT_IS_BUSY,
    onError: (failure) => failedWith(failure, 'conflict') && refresh('pull-request', id),
    onSuccess(pull) {
      setTitle('');
      setBody('');
      onDone(`Pull request #${pull.number} is ${pull.state}`);
      queryClient.setQueryData(['pull-request', id], pull);
      refresh('sessions', id);
    },
    onSettled: () => refresh('diff', id),
  });
  const shown = shownPush(diff);
  const { ahead = 0, remote } = diff.push ?? {};
  return (
    <PlainForm onSend={() => open.mutate({ title, body, draft, shown: shown && { ...shown, target } })}>
      <Field
        label="Title"
        dir="auto"
        autoFocus
        maxLength={MAX_PULL_REQUEST_TITLE}
        value={title}
        onChange={(event) => setTitle(event.target.value)}
      />
      <label className="field">
        Description
        <textarea
          rows={5}
          dir="auto"
          maxLength={MAX_PULL_REQUEST_BODY}
          value={body}
          onChange={(event) => setBody(event.target.value)}
        />
      </label>
      <label className="pull-request-draft">
        <input type="checkbox" checked={draft} onChange={(event) => setDraft(event.target.checked)} />
        Open it as a draft
      </label>
      {ahead > 0 && (
        <p className="hint">
          This first pushes {counted(ahead, 'commit')} to {remote}.
        </p>
      )}
      <FromBaseNote diff={diff} step="pullRequest" />
      {diff.uncommitted > 0 && (
        <Callout tone="warn">
          <p>The uncommitted changes in {counted(diff.uncommitted, 'file')} will not be in it.</p>
        </Callout>
      )}
      <GitError error={open.error} />
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" disabled={open.isPending || title.trim() === ''}>
          {open.isPending ? 'Opening…' : 'Open pull request'}
        </Button>
      </footer>
    </PlainForm>
  );
}
