import type { Session, TimelineEvent } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { outboxFor } from '../composer/outbox.ts';
import { Unsent } from '../composer/unsent.tsx';
import type { ComposerState } from '../composer/use-composer.ts';
import { WatchBar } from '../conversations/watch-bar.tsx';
import { RunCard } from '../runs/run-card.tsx';
import { useSessionRun } from '../runs/use-session-run.ts';
import { abilitiesOf } from '../sessions/abilities.ts';
import { ResumeButtons } from '../sessions/resume-buttons.tsx';
import { ViewOnly } from '../sharing/people.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { SessionComposer } from './session-composer.tsx';
import { WaitingMessages } from './waiting-messages.tsx';

type Props = {
  session: Session;
  composer: ComposerState;
  events: TimelineEvent[] | undefined;
  onSend(text: string): void;
};

/** The controls under the timeline: the composer and the messages on their way, or the reason that there is none. */
export function SessionDock({ session, composer, events, onSend }: Props): ReactNode {
  const outbox = outboxFor({ kind: 'sessions', id: session.id });
  const ended = session.state === 'ended';
  const { hasProcess, mayDrive } = abilitiesOf(session);
  const runs = useSessionRun(session);
  const { run, start } = runs;

  if (!mayDrive) {
    return (
      <div className="dock">
        {run && <RunCard run={run} />}
        <ViewOnly />
      </div>
    );
  }
  if (!hasProcess) return <WatchBar session={session} />;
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
      {ended && <ResumeButtons session={session} />}
    </div>
  );
}
