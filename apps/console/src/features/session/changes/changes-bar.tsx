import type { Diff, PushChanges, Session } from '@farhand/protocol';
import { ArrowUpFromLine, Check, GitBranch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client.ts';
import { refresh } from '../../../api/query-client.ts';
import { counted } from '../../../lib/counted.ts';
import { Button } from '../../../ui/button.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { CommitDialog } from './commit-dialog.tsx';
import { LineCounts } from './file-summary.tsx';
import { GitError, WHILE_GIT_IS_BUSY } from './git-error.tsx';

/** Where the changes stand, and the way to commit and push them. */
export function ChangesBar({ session, diff }: { session: Session; diff: Diff }): ReactNode {
  const [committing, setCommitting] = useState(false);
  const [done, setDone] = useState('');
  const push = useAction({
    mutationFn: (body: PushChanges) => client.call('POST /v1/sessions/{id}/push', { id: session.id, body }),
    ...WHILE_GIT_IS_BUSY,
    onMutate: () => setDone(''),
    onSuccess: ({ branch, remote }) => setDone(`Pushed ${branch} to ${remote}`),
    onSettled: () => refresh('diff', session.id),
  });
  const uncommitted = diff.files.some((file) => file.uncommitted);
  const { head, branch } = diff;
  const shown = head && branch && diff.push ? { head, branch, remote: diff.push.remote } : undefined;
  const drives = session.access === 'drive';

  function committed(words: string): void {
    setCommitting(false);
    push.reset();
    setDone(words);
  }

  return (
    <>
      <div className="changes-bar">
        <p>
          <GitBranch />
          <strong className="clip">{diff.branch ?? 'Detached HEAD'}</strong>
          <span className="hint wide-only">
            {counted(diff.files.length + diff.unlisted, 'file')}
            {diff.base && ` since ${diff.base.slice(0, 7)}`}
          </span>
          <LineCounts files={diff.files} />
        </p>
        {drives && diff.push && shown && (
          <Button
            icon={ArrowUpFromLine}
            title={`Push ${diff.branch} to ${diff.push.remote}`}
            disabled={push.isPending || (diff.push.ahead === 0 && !diff.push.isNew)}
            onClick={() => push.mutate({ shown })}
          >
            {push.isPending ? 'Pushing…' : 'Push'}
            {diff.push.ahead > 0 && <span className="hint">{diff.push.ahead}</span>}
          </Button>
        )}
        {drives && (
          <Button look={uncommitted ? 'primary' : 'plain'} disabled={!uncommitted} onClick={() => setCommitting(true)}>
            Commit…
          </Button>
        )}
      </div>
      <div className="changes-notes">
        <GitError error={push.error} />
        {done && (
          <Callout tone="good" icon={Check} title={done}>
            {diff.branch && !diff.push && <p>This checkout has no remote to push to.</p>}
          </Callout>
        )}
      </div>
      {committing && <CommitDialog session={session} onClose={() => setCommitting(false)} onDone={committed} />}
    </>
  );
}
