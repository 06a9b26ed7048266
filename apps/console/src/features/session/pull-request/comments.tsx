import type { PullRequest, Session } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Status, type StatusWords } from '../../../ui/status.tsx';
import { commentMessage, placeOf } from '../landing/agent-messages.ts';
import { SendToAgent } from '../landing/send-to-agent.tsx';
import { useFixRequests } from '../landing/use-fix-requests.ts';
import { TheirText } from './their-text.tsx';

const VERDICTS: Record<string, StatusWords> = {
  approved: { tone: 'good', label: 'Approved' },
  changes_requested: { tone: 'bad', label: 'Changes requested' },
};

export function Comments({ session, pull }: { session: Session; pull: PullRequest }): ReactNode {
  const earlier = useFixRequests(session, 'reviewComment');
  return (
    <section className="pull-request-part" aria-label="Comments">
      <h3>Comments</h3>
      {pull.comments.length === 0 && <p className="hint">Nobody has commented.</p>}
      {pull.moreComments && <p className="hint">There are more on GitHub.</p>}
      <ul>
        {pull.comments.map((comment) => {
          const verdict = VERDICTS[comment.verdict ?? ''];
          return (
            <li key={comment.id}>
              <div>
                <a href={comment.url ?? undefined} target="_blank" rel="noreferrer">
                  {comment.author}
                </a>
                {comment.path && <code className="hint">{placeOf(comment)}</code>}
                {verdict && <Status tone={verdict.tone}>{verdict.label}</Status>}
              </div>
              <TheirText>{comment.body}</TheirText>
              {comment.body && earlier && (
                <SendToAgent session={session} text={commentMessage(pull, comment)} earlier={earlier}>
                  {`Send to ${session.engineLabel}`}
                </SendToAgent>
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
