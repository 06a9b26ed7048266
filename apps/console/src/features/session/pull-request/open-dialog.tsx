import './pull-request.css';
import type { Diff, Session } from '@farhand/protocol';
import { Info } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { GitError } from '../../../shared/git/git-error.tsx';
import { Button } from '../../../ui/button.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Pending } from '../../../ui/empty.tsx';
import { Modal } from '../../../ui/modal.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { FromBaseNote } from '../landing/from-base-note.tsx';
import { shownPush } from '../landing/steps.ts';
import { usePush } from '../landing/use-push.ts';
import { ForgeLink } from './forge-link.tsx';
import { OpenForm } from './open-form.tsx';
import { PullRequestDialog } from './pull-request-dialog.tsx';
import { usePullRequest } from './use-pull-request.ts';

type Props = { session: Session; diff: Diff; onClose(): void; onDone(words: string): void };

/** Where gh cannot serve: what would let it, and the link that a push brings. */
function WithoutGh({ session, diff, why, onClose }: Props & { why: string }): ReactNode {
  const [pushed, setPushed] = useState('');
  const push = usePush(session.id, setPushed);
  const { link, ahead = 0, isNew, remote } = diff.push ?? {};
  const needsPush = isNew || ahead > 0;
  return (
    <>
      {pushed && <p role="status">{pushed}.</p>}
      {link && <ForgeLink link={link} />}
      {!link && (
        <p>
          {needsPush ? 'Most forges answer a push with a link that opens one.' : "Open it on the forge's own site."}
        </p>
      )}
      <Callout tone="muted" icon={Info}>
        <p>
          <Prose>{why}</Prose>
        </p>
      </Callout>
      <FromBaseNote diff={diff} step="pullRequest" />
      <GitError error={push.error} />
      <footer>
        <Button onClick={onClose}>{needsPush ? 'Cancel' : 'Done'}</Button>
        {needsPush && (
          <Button look="primary" disabled={push.isPending} onClick={() => push.mutate({ shown: shownPush(diff) })}>
            {push.isPending ? 'Pushing…' : `Push to ${remote}`}
          </Button>
        )}
      </footer>
    </>
  );
}

/** Opens the branch's pull request, or shows the one that is open already. */
export function OpenDialog(props: Props): ReactNode {
  const { session, diff, onClose } = props;
  const { data, error } = usePullRequest(session.id, { isShown: true });
  if (data?.state === 'open') return <PullRequestDialog session={session} known={data} onClose={onClose} />;
  const place = data?.target ? `${data.target.base} of ${data.target.repository}` : diff.baseBranch;
  return (
    <Modal title="Open a pull request" description={`From ${diff.branch} into ${place}`} onClose={onClose}>
      {!data && <Pending error={error} />}
      {data?.target && <OpenForm {...props} target={data.target} />}
      {data?.state === 'none' && data.unavailable && <WithoutGh {...props} why={data.unavailable} />}
    </Modal>
  );
}
