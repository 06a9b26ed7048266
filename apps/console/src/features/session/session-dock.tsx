import type { Session, TimelineEvent } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { outboxFor } from '../../shared/composer/outbox.ts';
import { OutboxTray } from '../../shared/composer/outbox-tray.tsx';
import type { ComposerState } from '../../shared/composer/use-composer.ts';
import { ViewOnly } from '../../shared/people/people.tsx';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';
import { ErrorNote } from '../../ui/callout.tsx';
import { CurrentTodos, ResumeButtons, RunCard } from './lazy-parts.ts';
import { Readings } from './readings.tsx';
import { SessionComposer } from './session-composer.tsx';
import { useSessionRun } from './use-session-run.ts';
import { WaitingMessages } from './waiting-messages.tsx';
import { WatchBar } from './watch-bar.tsx';

type Props = {
  session: Session;
  composer: ComposerState;
  events: TimelineEvent[] | undefined;
  /** The timeline goes on past `events`. */
  hasNewer: boolean;
  onSend(text: string): void;
};

/** The agent's progress through its todo list. Where nothing shows that it has one, nothing is fetched. */
function Progress({ session, events, hasNewer }: Pick<Props, 'session' | 'events' | 'hasNewer'>): ReactNode {
  if (!session.agent || (session.activity !== 'working' && session.activity !== 'waiting')) return null;
  const last = events?.findLast(({ type }) => type === 'todos.changed');
  const cleared = events?.findLast(({ type }) => type === 'conversation.changed');
  if (!last && !hasNewer && (events?.[0]?.seq ?? 1) === 1) return null;
  const seq = Math.max(last?.seq ?? 0, cleared?.seq ?? 0);
  return <CurrentTodos sessionId={session.id} seq={hasNewer ? undefined : seq || undefined} />;
}

/** The controls under the timeline: the composer and the messages on their way, or the reason that there is none. */
export function SessionDock({ session, composer, events, hasNewer, onSend }: Props): ReactNode {
  const outbox = outboxFor({ kind: 'sessions', id: session.id });
  const ended = session.state === 'ended';
  const { hasProcess, mayDrive } = abilitiesOf(session);
  const runs = useSessionRun(session);
  const { run, start } = runs;
  const progress = <Progress session={session} events={events} hasNewer={hasNewer} />;

  if (!mayDrive) {
    return (
      <div className="dock">
        {progress}
        {run && <RunCard run={run} />}
        <ViewOnly />
        <Readings session={session} />
      </div>
    );
  }
  if (!hasProcess) return <WatchBar session={session} />;
  return (
    <div className="dock">
      {progress}
      {run && <RunCard run={run} />}
      <ErrorNote error={start.error} />
      <ul className="tray" aria-label="Messages on their way" aria-live="polite">
        {!ended && <WaitingMessages session={session} />}
        <OutboxTray outbox={outbox} events={events} onEdit={composer.restore} />
      </ul>
      {/* A draft stays in reach when its session ends under it. */}
      {(!ended || composer.text) && (
        <SessionComposer session={session} composer={composer} runs={runs} onSend={onSend} />
      )}
      {ended && <ResumeButtons session={session} />}
      <Readings session={session} />
    </div>
  );
}
