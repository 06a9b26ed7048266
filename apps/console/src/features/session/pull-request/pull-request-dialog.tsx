import './pull-request.css';
import type { PullRequestFacts, Session } from '@farhand/protocol';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { PullRequestStatus } from '../../../shared/sessions/pull-request-status.tsx';
import { Button } from '../../../ui/button.tsx';
import { Callout, ErrorNote } from '../../../ui/callout.tsx';
import { Pending } from '../../../ui/empty.tsx';
import { Modal } from '../../../ui/modal.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { Checks } from './checks.tsx';
import { Comments } from './comments.tsx';
import { usePullRequest } from './use-pull-request.ts';

/** `known` is shown until the forge answers, and if it cannot be asked. */
type Props = { session: Session; known: PullRequestFacts & { readAt?: string }; onClose(): void };

export function PullRequestDialog({ session, known, onClose }: Props): ReactNode {
  const { data, error, dataUpdatedAt, isFetching, refetch } = usePullRequest(session.id, { isShown: true });
  const pull = data?.state === 'none' ? undefined : data;
  const facts = pull ?? known;
  return (
    <Modal
      title={pull?.title ?? `Pull request #${facts.number}`}
      description={`${facts.branch} into ${facts.base}`}
      onClose={onClose}
    >
      <div className="pull-request-head">
        <PullRequestStatus facts={facts} readAt={(!pull && known.readAt) || dataUpdatedAt} />
        <a className="link" href={facts.url} target="_blank" rel="noreferrer">
          View on GitHub <ExternalLink />
        </a>
      </div>
      <ErrorNote error={error} />
      {!data && !error && <Pending />}
      {data?.state === 'none' && (
        <Callout tone="warn">
          <p>
            <Prose>{data.unavailable ?? `${data.branch} has no pull request.`}</Prose>
          </p>
        </Callout>
      )}
      {pull && <Checks session={session} pull={pull} />}
      {pull && <Comments session={session} pull={pull} />}
      <footer>
        <Button disabled={isFetching} onClick={() => refetch()}>
          Refresh
        </Button>
      </footer>
    </Modal>
  );
}
