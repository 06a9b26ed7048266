import './commit.css';
import type { ChangedFile, CommitChanges, Committed, Diff, Session } from '@farhand/protocol';
import { KeyRound } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { client, failedWith } from '../../../api/client.ts';
import { queryClient } from '../../../api/query-client.ts';
import { counted } from '../../../lib/counted.ts';
import { useRequestIds } from '../../../lib/use-request-ids.ts';
import { useDraft } from '../../../shared/drafts/use-draft.ts';
import { useSuggestedDraft } from '../../../shared/drafts/use-suggested-draft.ts';
import { WHILE_GIT_IS_BUSY } from '../../../shared/git/git-error.tsx';
import { WriteFailure } from '../../../shared/git/write-failure.tsx';
import { Button } from '../../../ui/button.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Pending } from '../../../ui/empty.tsx';
import { isSubmitKey } from '../../../ui/keys.ts';
import { Modal } from '../../../ui/modal.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { CommitFile } from './commit-file.tsx';
import { useUncommitted } from './use-diff.ts';

type Props = { session: Session; onClose(): void; onDone(words: string): void };
type Wanted = Omit<CommitChanges, 'id'>;

/** A tick is for one version of a file, so a file that changes is no longer ticked. */
const keyOf = ({ path, oldPath, version }: ChangedFile): string => JSON.stringify([path, oldPath, version]);
const committable = (diff: Diff | undefined): ChangedFile[] =>
  diff?.files.filter((file) => file.uncommitted || file.conflict) ?? [];

function commitOf({ head, branch }: Diff, chosen: ChangedFile[]): Omit<Wanted, 'message'> {
  return {
    paths: chosen.flatMap(({ path, oldPath }) => [path, oldPath ?? []].flat()),
    shown: { head, branch, files: chosen.map(({ path, version = '' }) => ({ path, version })) },
  };
}

function summaryOf({ commit, changedByHooks }: Committed, message: string): string {
  const hooks = changedByHooks ? ` (git hooks changed ${changedByHooks.join(', ')})` : '';
  return `Committed ${commit.slice(0, 7)}: ${message.trim().split('\n')[0]}${hooks}`;
}

function Warnings({ diff, chosen }: { diff: Diff; chosen: ChangedFile[] }): ReactNode {
  const secrets = chosen.filter(({ addsSecret }) => addsSecret).map(({ path }) => path);
  const unsettled = diff.files.filter((file) => file.conflict && !chosen.includes(file)).length;
  return (
    <>
      {unsettled > 0 && (
        <Callout tone="warn" title={`${counted(unsettled, 'file')} in conflict`}>
          <p>
            Look at each, and tick it if it is right as it is now.
            {diff.underWay && ` The ${diff.underWay} cannot be committed until then.`}
          </p>
        </Callout>
      )}
      {diff.underWay === 'merge' && <p className="hint">This commit concludes the merge that is under way.</p>}
      {diff.unlisted > 0 && (
        <p className="hint">Not listed, and not committed: {counted(diff.unlisted, 'more file')}.</p>
      )}
      {diff.otherSessions > 0 && (
        <Callout tone="warn">
          <p>
            This folder is shared with {counted(diff.otherSessions, 'other live session')}, whose changes are listed
            too.
          </p>
        </Callout>
      )}
      {secrets.length > 0 && (
        <Callout tone="warn" icon={KeyRound} title="This would commit a secret">
          <p className="text">
            The diff masks it, and the commit would not. Untick {secrets.join(', ')} to leave it out.
          </p>
        </Callout>
      )}
    </>
  );
}

export function CommitDialog({ session, onClose, onDone }: Props): ReactNode {
  const { data: diff, error, refetch } = useUncommitted(session.id);
  const files = committable(diff);
  const concludesMerge = diff?.underWay === 'merge';
  const suggested = concludesMerge ? `Merge into ${diff.branch ?? 'HEAD'}` : (session.title ?? '');
  // A draft that was saved for this session alone is still offered.
  const [ownDraft, setOwnDraft] = useDraft(`commit:${session.id}`);
  const [message, setMessage] = useSuggestedDraft(`commit:${session.workspaceId}`, ownDraft || suggested);
  const [first, setFirst] = useState<string[]>();
  if (diff && !first) setFirst(files.map(keyOf));
  // A folded folder is most often generated. A merge is refused without all that it staged.
  // Only a person can say that a conflict is settled, or that a submodule is to go back.
  const startsTicked = (file: ChangedFile): boolean =>
    (first?.includes(keyOf(file)) ?? false) &&
    !file.conflict &&
    !file.submoduleBehind &&
    (concludesMerge || file.omitted !== 'folder');
  const [picked, setPicked] = useState<string[]>();
  const ticked = picked ?? files.filter(startsTicked).map(keyOf);
  const chosen = files.filter((file) => ticked.includes(keyOf(file)));
  const idFor = useRequestIds();

  const commit = useAction({
    mutationFn: (wanted: Wanted) =>
      client.call('POST /v1/sessions/{id}/commit', { id: session.id, body: { id: idFor(wanted), ...wanted } }),
    ...WHILE_GIT_IS_BUSY,
    onError: (failure) => failedWith(failure, 'conflict') && refetch(),
    async onSettled(made, _failure, wanted) {
      // Push sends the commit that the page behind shows, so that page must have this one first.
      await queryClient.invalidateQueries({ queryKey: ['diff', session.id] });
      if (!made) return;
      setMessage('');
      setOwnDraft('');
      onDone(summaryOf(made, wanted.message));
    },
  });
  const fileCount = chosen.reduce((sum, file) => sum + (file.fileCount ?? 1), 0);
  // A merge may end with every file as it was.
  const isOnlyMerge = concludesMerge && files.length === 0;
  const ready = (chosen.length > 0 || isOnlyMerge) && message.trim() !== '' && !commit.isPending;

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (diff && ready) commit.mutate({ message, ...commitOf(diff, chosen) });
  }

  const place = diff ? `On ${diff.branch ?? 'a detached HEAD'}, with` : 'With';
  return (
    <Modal
      title="Commit changes"
      description={`${place} the git identity and hooks of ${session.runnerName}.`}
      onClose={onClose}
    >
      <form onSubmit={submit}>
        {!diff && <Pending error={error} />}
        {diff && files.length === 0 && !concludesMerge && <p className="hint">Everything is committed already.</p>}
        {files.length > 0 && (
          <fieldset className="commit-files" aria-label="Files to commit">
            <label>
              <input
                type="checkbox"
                checked={chosen.length === files.length}
                onChange={({ target }) => setPicked(target.checked ? files.map(keyOf) : [])}
              />
              All files
              <span className="hint">
                {chosen.length} of {files.length} ticked
              </span>
            </label>
            {files.map((file) => (
              <CommitFile
                key={file.path}
                file={file}
                isNew={!first?.includes(keyOf(file))}
                ticked={chosen.includes(file)}
                onTick={(on) => setPicked(on ? [...ticked, keyOf(file)] : ticked.filter((key) => key !== keyOf(file)))}
              />
            ))}
          </fieldset>
        )}
        {diff && <Warnings diff={diff} chosen={chosen} />}
        <label className="field">
          Commit message
          <textarea
            rows={3}
            dir="auto"
            data-autofocus
            value={message}
            onChange={(event) => setMessage(event.target.value)}
            onKeyDown={(event) => isSubmitKey(event) && (event.metaKey || event.ctrlKey) && submit(event)}
          />
        </label>
        <WriteFailure sessionId={session.id} write={commit} />
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!ready}>
            {commit.isPending ? 'Committing…' : `Commit ${isOnlyMerge ? 'the merge' : counted(fileCount, 'file')}`}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}
