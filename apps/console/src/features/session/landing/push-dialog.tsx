import type { Diff, Session } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../lib/counted.ts';
import { GitError } from '../../../shared/git/git-error.tsx';
import { Button } from '../../../ui/button.tsx';
import { Modal } from '../../../ui/modal.tsx';
import { FromBaseNote } from './from-base-note.tsx';
import { shownPush } from './steps.ts';
import { usePush } from './use-push.ts';

type Props = { session: Session; diff: Diff; onClose(): void; onDone(words: string): void };

/** Asks first, for a push that would publish more than Changes shows. */
export function PushDialog({ session, diff: latest, onClose, onDone }: Props): ReactNode {
  const [diff] = useState(latest);
  const push = usePush(session.id, onDone);
  const { remote, ahead = 0 } = diff.push ?? {};
  return (
    <Modal
      title={`Push ${diff.branch}?`}
      description={`${counted(ahead, 'commit')} in all, to ${remote}`}
      onClose={onClose}
    >
      <FromBaseNote diff={diff} step="push" />
      <GitError error={push.error} />
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" disabled={push.isPending} onClick={() => push.mutate({ shown: shownPush(diff) })}>
          {push.isPending ? 'Pushing…' : `Push to ${remote}`}
        </Button>
      </footer>
    </Modal>
  );
}
