import type { Session, TimelineEvent } from '@farhand/protocol';
import { Plus, Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { sessionPath } from '../api/queries.ts';
import { Composer } from '../composer/composer.tsx';
import { outboxFor } from '../composer/outbox.ts';
import { Unsent } from '../composer/unsent.tsx';
import type { ComposerState } from '../composer/use-composer.ts';
import { RunCard } from '../runs/run-card.tsx';
import { useSessionRun } from '../runs/use-session-run.ts';
import { engineLabel } from '../sessions/session-words.ts';
import { openStartDialog } from '../sessions/start-session.tsx';
import { useDrivableRepos } from '../sharing/access.ts';
import { ViewOnly } from '../sharing/people.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { WaitingMessages } from './waiting-messages.tsx';

type Props = { session: Session; composer: ComposerState; events: TimelineEvent[] | undefined; onSent(): void };

/** The composer, under the messages that are still on their way. */
export function SessionDock({ session, composer, events, onSent }: Props): ReactNode {
  const outbox = outboxFor(sessionPath(session.id));
  const ended = session.state === 'ended';
  const mayStart = useDrivableRepos()?.some(({ id }) => id === session.repoId);
  const { run, canStart, start } = useSessionRun(session);

  function send(text: string): void {
    outbox.send(text);
    composer.setText('');
    onSent();
  }

  if (session.access === 'view') {
    return (
      <div className="dock">
        {run && <RunCard run={run} />}
        <ViewOnly />
      </div>
    );
  }
  return (
    <div className="dock">
      {run && <RunCard run={run} />}
      <ErrorNote error={start.error} />
      <ul className="tray" aria-label="Messages on their way" aria-live="polite">
        {!ended && <WaitingMessages sessionId={session.id} />}
        <Unsent outbox={outbox} events={events} onEdit={composer.restore} />
      </ul>
      {/* A draft stays in reach when its session ends under it. */}
      {(!ended || composer.text) && (
        <Composer
          state={composer}
          onSend={send}
          aria-label="Message"
          placeholder={session.engine === 'shell' ? 'Run a command…' : `Message ${engineLabel(session.engine)}…`}
        >
          {canStart && composer.text.trim() ? (
            <Button
              look="quiet"
              icon={Repeat}
              title="Send this, and keep the agent at it until the repo's check passes"
              disabled={start.isPending}
              onClick={() => start.mutate(composer.text, { onSuccess: () => composer.setText('') })}
            >
              Run until the check passes
            </Button>
          ) : (
            <span className="hint wide-only">
              <kbd>Enter</kbd> sends, <kbd>Shift Enter</kbd> adds a line
            </span>
          )}
        </Composer>
      )}
      {ended && mayStart && (
        <Button icon={Plus} onClick={() => openStartDialog(session.repoId)}>
          <span className="clip">New session in {session.repoName}</span>
        </Button>
      )}
    </div>
  );
}
