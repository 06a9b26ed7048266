import type { TurnError } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { useLiveSessions } from '../../api/queries.ts';
import { useClock } from '../../lib/clock.ts';
import { Button } from '../../ui/button.tsx';
import { localTime } from './ask-words.ts';
import type { FormProps } from './permission.tsx';
import { TerminalLink } from './terminal-link.tsx';

const REMEDIES: Partial<Record<TurnError['kind'], string>> = {
  auth: 'Sign the agent in from its terminal, then retry.',
  billing: "Settle this with the model's provider, then retry.",
};

/** What to do about a failed turn. */
export function ErrorForm({ ask: { sessionId, detail }, give }: FormProps): ReactNode {
  const { error, continuesAt } = detail;
  const resetIsAhead = useClock((now) => Date.parse(error?.retryAt ?? '') > now);
  const resetsAt = resetIsAhead && !continuesAt ? error?.retryAt : undefined;
  const isWatched = useLiveSessions().data?.some(({ id, watching }) => id === sessionId && watching);
  const dismiss = <Button onClick={() => give({ done: true })}>Dismiss</Button>;
  if (isWatched) {
    return (
      <>
        <p className="ask-reason">Farhand only watches this conversation. Try again in the terminal where it runs.</p>
        <div className="ask-actions">{dismiss}</div>
      </>
    );
  }

  const needsSignIn = error?.kind === 'auth';
  const advice = [
    error && REMEDIES[error.kind],
    resetsAt && `The limit resets ${localTime(resetsAt)}.`,
    continuesAt && `The run tries again by itself ${localTime(continuesAt)}.`,
  ].filter(Boolean);
  return (
    <>
      {advice.length > 0 && <p className="ask-reason">{advice.join(' ')}</p>}
      <div className="ask-actions">
        {needsSignIn && (
          <TerminalLink sessionId={sessionId} look="primary">
            Sign in again
          </TerminalLink>
        )}
        {resetsAt && (
          <Button look="primary" onClick={() => give({ retry: 'at_reset' })}>
            Continue when the limit resets
          </Button>
        )}
        <Button
          look={needsSignIn || resetsAt || continuesAt ? 'plain' : 'primary'}
          onClick={() => give({ retry: true })}
        >
          {continuesAt ? 'Retry now' : 'Retry'}
        </Button>
        {dismiss}
      </div>
    </>
  );
}
