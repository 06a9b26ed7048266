import type { Diff, Session } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../lib/counted.ts';
import { GitError } from '../../../shared/git/git-error.tsx';
import { Button } from '../../../ui/button.tsx';
import { Modal } from '../../../ui/modal.tsx';
import { FromBaseNote } from './from-base-note.tsx';
import { RemoteAhead } from './remote-ahead.tsx';
import { shownPush } from './steps.ts';
import { usePush } from './use-push.ts';

type Props = { session: Session; diff: Diff; onClose(): void; onDone(words: string): void };

export function ForcePushDialog({ session, diff: latest, onClose, onDone }: Props): ReactNode {
  // The page behind goes on reading the branch. The question stays the one that was asked.
  const [diff] = useState(latest);
  const push = usePush(session.id, onDone);
  const { remote, ahead = 0, behind = 0, lease } = diff.push ?? {};
  const result = `${ahead > 0 ? 'replaces' : 'removes'} ${counted(behind, 'commit')}`;
  const isOutdated = push.isError && latest.push?.lease !== lease;
  return (
    <Modal
      title={`Force push ${diff.branch}?`}
      description="The branch was rebased, amended or reset after it was pushed."
      onClose={onClose}
    >
      <p>
        This {result} on {remote}
        {ahead > 0 && ` with ${counted(ahead, 'commit')} from ${session.runnerName}`}. If anyone has pushed to the
        branch since <code>{lease?.slice(0, 7)}</code>, nothing is replaced.
      </p>
      <FromBaseNote diff={diff} step="push" />
      {isOutdated && (
        <RemoteAhead
          session={session}
          diff={latest}
          onSent={() => onDone(`Asked ${session.engineLabel} to bring in the commits from ${remote}`)}
        />
      )}
      <GitError error={push.error} />
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        {!isOutdated && (
          <Button
            look="danger"
            disabled={push.isPending}
            onClick={() => push.mutate({ shown: shownPush(diff), lease })}
          >
            {push.isPending ? 'Pushing…' : 'Force push'}
          </Button>
        )}
      </footer>
    </Modal>
  );
}
