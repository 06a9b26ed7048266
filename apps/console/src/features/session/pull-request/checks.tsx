import type { PullRequest, PullRequestCheck, Session } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Status, type StatusWords, UNKNOWN_STATUS } from '../../../ui/status.tsx';
import { failedCheckMessage } from '../landing/agent-messages.ts';
import { SendToAgent } from '../landing/send-to-agent.tsx';
import { useFixRequests } from '../landing/use-fix-requests.ts';
import { TheirText } from './their-text.tsx';

const STATES: Record<PullRequestCheck['state'], StatusWords> = {
  failed: { tone: 'bad', label: 'Failed' },
  pending: { tone: 'warn', label: 'Running' },
  passed: { tone: 'good', label: 'Passed' },
  skipped: { tone: 'muted', label: 'Skipped' },
};

export function Checks({ session, pull }: { session: Session; pull: PullRequest }): ReactNode {
  const earlier = useFixRequests(session, 'failedCheck');
  return (
    <section className="pull-request-part" aria-label="Checks">
      <h3>Checks</h3>
      {pull.checksUnread && <p className="hint">Some could not be read. {pull.checksUnread}</p>}
      {pull.checks.length === 0 && !pull.checksUnread && <p className="hint">None has reported on its last commit.</p>}
      <ul>
        {pull.checks.map((check) => {
          const { tone, label } = STATES[check.state] ?? UNKNOWN_STATUS;
          return (
            <li key={check.id}>
              <div>
                <a href={check.url ?? undefined} target="_blank" rel="noreferrer">
                  {check.name}
                </a>
                <Status tone={tone}>{label}</Status>
              </div>
              {check.state === 'failed' && (
                <>
                  <TheirText isOutput>{check.detail}</TheirText>
                  {earlier && (
                    <SendToAgent session={session} text={failedCheckMessage(pull, check)} earlier={earlier}>
                      {`Send to ${session.engineLabel}`}
                    </SendToAgent>
                  )}
                </>
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
