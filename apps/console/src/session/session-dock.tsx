import type { Session, TimelineEvent } from '@farhand/protocol';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { sessionPath } from '../api/queries.ts';
import { Composer } from '../composer/composer.tsx';
import { outboxFor } from '../composer/outbox.ts';
import { Unsent } from '../composer/unsent.tsx';
import type { ComposerState } from '../composer/use-composer.ts';
import { engineLabel } from '../sessions/session-words.ts';
import { openStartDialog } from '../sessions/start-session.tsx';
import { Button } from '../ui/button.tsx';
import { WaitingMessages } from './waiting-messages.tsx';

type Props = { session: Session; composer: ComposerState; events: TimelineEvent[] | undefined; onSent(): void };

/** The composer, under the messages that are still on their way. */
export function SessionDock({ session, composer, events, onSent }: Props): ReactNode {
  const outbox = outboxFor(sessionPath(session.id));
  const ended = session.state === 'ended';

  function send(text: string): void {
    outbox.send(text);
    composer.setText('');
    onSent();
  }

  return (
    <div className="dock">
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
          <span className="hint wide-only">
            <kbd>Enter</kbd> sends, <kbd>Shift Enter</kbd> adds a line
          </span>
        </Composer>
      )}
      {ended && (
        <Button icon={Plus} onClick={() => openStartDialog(session.repoId)}>
          <span className="clip">New session in {session.repoName}</span>
        </Button>
      )}
    </div>
  );
}
