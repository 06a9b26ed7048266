import './session-work.css';
import type { Session } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { counted } from '../../lib/counted.ts';
import { PullRequestStatus } from '../../shared/sessions/pull-request-status.tsx';

/** What has come of a session so far: its workspace's changes, and their pull request. */
export function SessionWork({ session: { changes, pullRequest } }: { session: Session }): ReactNode {
  if (!changes?.files && !pullRequest) return null;
  return (
    <span className="session-work">
      {changes && changes.files > 0 && (
        <span>
          {counted(changes.files, 'file')}
          {changes.additions > 0 && <span data-tone="good"> +{changes.additions.toLocaleString()}</span>}
          {changes.deletions > 0 && <span data-tone="bad"> −{changes.deletions.toLocaleString()}</span>}
        </span>
      )}
      {pullRequest && <PullRequestStatus facts={pullRequest} readAt={pullRequest.readAt} />}
    </span>
  );
}
