import type { Session, TimelineEvent } from '@farhand/protocol';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { outboxFor } from '../composer/outbox.ts';
import { Unsent } from '../composer/unsent.tsx';
import type { ComposerState } from '../composer/use-composer.ts';
import { RunCard } from '../runs/run-card.tsx';
import { useSessionRun } from '../runs/use-session-run.ts';
import { ResumeButtons } from '../sessions/resume-buttons.tsx';
import { openStartDialog } from '../sessions/start-session.tsx';
import { useDrivableRepos } from '../sharing/access.ts';
import { ViewOnly } from '../sharing/people.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { SessionComposer } from './session-composer.tsx';
import { WaitingMessages } from './waiting-messages.tsx';

type Props = {
  session: Session;
  composer: ComposerState;
  events: TimelineEvent[] | undefined;
  onSend(text: string): void;
};

/** The composer, under the messages that are still on their way. */
export function SessionDock({ session, composer, events, onSend }: Props): ReactNode {
  const outbox = outboxFor({ kind: 'sessions', id: session.id });
  const ended = session.state === 'ended';
  const mayStart = useDrivableRepos()?.some(({ id }) => id === session.repoId);
  const runs = useSessionRun(session);
  const { run, start } = runs;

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
        <SessionComposer session={session} composer={composer} runs={runs} onSend={onSend} />
      )}
      {ended && mayStart && (
        <div className="ways-on">
          <ResumeButtons session={session} />
          <Button icon={Plus} onClick={() => openStartDialog(session.repoId)}>
            <span className="clip">New session in {session.repoName}</span>
          </Button>
        </div>
      )}
    </div>
  );
}
