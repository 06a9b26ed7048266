import '../timeline/timeline.css';
import './ask-card.css';
import type { Ask } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Unplug } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useLiveSessions } from '../../api/queries.ts';
import { watched } from '../../api/watched.ts';
import { Age } from '../../ui/age.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { forgetUnsent } from '../drafts/unsent-store.ts';
import type { EventOf } from '../timeline/rows.ts';
import { isAnswerableOffline, isUndelivered, lookOf, toneOf } from './ask-words.ts';
import { OpenAsk } from './open-ask.tsx';
import { Outcome } from './outcome.tsx';
import { TerminalLink } from './terminal-link.tsx';
import { useAnswer } from './use-answer.ts';

const isSettled = (ask: Ask): boolean => ask.state !== 'open' && !isUndelivered(ask);

/** `place` names the session that asks. */
type Props = { ask: Ask; place?: ReactNode; children?: ReactNode; onFailure?(error: Error | null): void };

export function AskCard({ ask, place, children, onFailure }: Props): ReactNode {
  const answering = useAnswer(ask, onFailure);
  const session = useLiveSessions().data?.find(({ id }) => id === ask.sessionId);
  const offline = session !== undefined && session.connectivity !== 'online';
  const { label, icon: Icon } = lookOf(ask);
  const open = ask.state === 'open';
  useEffect(() => {
    if (!open) forgetUnsent(ask.id);
  }, [open, ask.id]);
  return (
    <article
      className="card ask"
      tabIndex={-1}
      aria-label={`${label}: ${ask.title}`}
      data-ask={ask.id}
      data-settled={isSettled(ask) ? '' : undefined}
      data-tone={toneOf(ask)}
    >
      <header>
        <span className="ask-kind">
          <Icon /> {label}
        </span>
        {place}
        <Age at={ask.createdAt} />
      </header>
      <h3 className="text">{ask.title}</h3>
      {ask.detail.error?.text && <p className="text ask-error">{ask.detail.error.text}</p>}
      {children}
      {offline && !isSettled(ask) && (
        <Callout tone="warn" role="note" icon={Unplug} title={`${session.runnerName} is ${session.connectivity}`}>
          <p>
            {isAnswerableOffline(ask)
              ? 'Your answer is kept, and goes when it is back.'
              : 'You can answer when it is back.'}
          </p>
        </Callout>
      )}
      {open ? <OpenAsk ask={ask} answering={answering} offline={offline} /> : <Outcome ask={ask} />}
      <ErrorNote error={answering.error} />
      {answering.error && open && ask.kind === 'dialog' && (
        <div className="ask-actions">
          <TerminalLink sessionId={ask.sessionId} />
        </div>
      )}
    </article>
  );
}

/** A timeline gets no more events for an ask whose task or chat moves to another session, so the card also watches it. */
export function AskEvent({
  event,
  ...shown
}: Pick<Props, 'place' | 'children'> & { event: EventOf<'ask.state'> }): ReactNode {
  const { data: ask } = useQuery({
    queryKey: ['asks', event.data.id, event.at, event.seq],
    queryFn: watched((api): Promise<Ask> => api.call('GET /v1/asks/{id}', { id: event.data.id })),
    initialData: event.data,
    enabled: ({ state }) => !isSettled(state.data ?? event.data),
  });
  return <AskCard ask={ask} {...shown} />;
}
