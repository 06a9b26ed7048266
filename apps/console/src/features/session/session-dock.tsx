import type { Session, TimelineEvent } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { outboxFor } from '../../shared/composer/outbox.ts';
import { OutboxTray } from '../../shared/composer/outbox-tray.tsx';
import type { ComposerState } from '../../shared/composer/use-composer.ts';
import { ViewOnly } from '../../shared/people/people.tsx';
import { RunCard } from '../../shared/runs/run-card.tsx';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';
import { ErrorNote } from '../../ui/callout.tsx';
import { ResumeButtons } from './resume-buttons.tsx';
import { SessionComposer } from './session-composer.tsx';
import { useSessionRun } from './use-session-run.ts';
import { WaitingMessages } from './waiting-messages.tsx';
import { WatchBar } from './watch-bar.tsx';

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
        <OutboxTray outbox={outbox} events={events} onEdit={composer.restore} />
      </ul>
      {/* A draft stays in reach when its session ends under it. */}
      {(!ended || composer.text) && (
        <SessionComposer session={session} composer={composer} runs={runs} onSend={onSend} />
      )}
      {ended && <ResumeButtons session={session} />}
    </div>
  );
}
