import './pull-request.css';
import type { PullRequestSummary, Session } from '@farhand/protocol';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { PullRequestStatus } from '../../../shared/sessions/pull-request-status.tsx';
import { PullRequestDialog } from './pull-request-dialog.tsx';
import { usePullRequest } from './use-pull-request.ts';

type Props = { session: Session; pullRequest: PullRequestSummary };

/** One line above every view of a session whose branch has a pull request. */
export function PullRequestBar({ session, pullRequest }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  usePullRequest(session.id, { enabled: pullRequest.state !== 'merged' && session.connectivity === 'online' });
  return (
    <>
      <button type="button" className="pull-request-bar" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <span className="hint wide-only">Pull request</span>
        <PullRequestStatus facts={pullRequest} readAt={pullRequest.readAt} />
        <ChevronRight />
      </button>
      {isOpen && <PullRequestDialog session={session} known={pullRequest} onClose={() => setOpen(false)} />}
    </>
  );
}
