import type { TurnError } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { useLiveSessions } from '../../api/queries.ts';
import { useClock } from '../../lib/clock.ts';
import { Button } from '../../ui/button.tsx';
import { useDrivableRepos } from '../people/access.ts';
import { OpenShellButton } from '../sessions/open-shell-button.tsx';
import { openHandOverDialog } from '../sessions/open-start-dialog.ts';
import { localTime } from './ask-words.ts';
import type { FormProps } from './permission.tsx';
import { TerminalLink } from './terminal-link.tsx';

const REMEDIES: Partial<Record<TurnError['kind'], string>> = {
  auth: 'Sign the agent in from its terminal, then retry.',
  billing: "Settle this with the model's provider, then retry.",
};

/** What to do about a failed turn. */
export function ErrorForm({ ask: { sessionId, detail }, give }: FormProps): ReactNode {
  const { error, continuesAt, noTerminal, agentGone } = detail;
  const resetIsAhead = useClock((now) => Date.parse(error?.retryAt ?? '') > now);
  const resetsAt = resetIsAhead && !continuesAt ? error?.retryAt : undefined;
  const session = useLiveSessions().data?.find(({ id }) => id === sessionId);
  const mayStart = useDrivableRepos()?.some(({ id }) => id === session?.repoId);
  const handOver = mayStart && error?.kind === 'usage_limit' && (
    <Button onClick={() => openHandOverDialog(sessionId)}>Hand over…</Button>
  );
  const dismiss = <Button onClick={() => give({ done: true })}>Dismiss</Button>;
  if (session?.watching) {
    return (
      <>
        <p className="ask-reason">Farhand only watches this conversation. Try again in the terminal where it runs.</p>
        <div className="ask-actions">
          {handOver}
          {dismiss}
        </div>
      </>
    );
  }

  const needsSignIn = error?.kind === 'auth' && !agentGone;
  const advice = [
    needsSignIn && noTerminal
      ? 'Sign the agent in from a shell on its machine, then retry.'
      : error && REMEDIES[error.kind],
    agentGone && 'The agent has gone. To retry resumes its session.',
    resetsAt && `The limit resets ${localTime(resetsAt)}.`,
    continuesAt && `The run tries again by itself ${localTime(continuesAt)}.`,
  ].filter(Boolean);
  return (
    <>
      {advice.length > 0 && <p className="ask-reason">{advice.join(' ')}</p>}
      <div className="ask-actions">
        {needsSignIn && noTerminal && session && <OpenShellButton session={session} look="primary" />}
        {needsSignIn && !noTerminal && (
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
        {handOver}
        {dismiss}
      </div>
    </>
  );
}
