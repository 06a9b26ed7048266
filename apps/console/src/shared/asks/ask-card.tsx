import './ask-card.css';
import type { Ask } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useLiveSessions } from '../../api/queries.ts';
import { POLL_INTERVAL_MS } from '../../api/query-client.ts';
import { Age } from '../../ui/age.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import type { EventOf } from '../timeline/rows.ts';
import { isTask, isUndelivered, lookOf } from './ask-words.ts';
import { OpenAsk } from './open-ask.tsx';
import { Outcome } from './outcome.tsx';
import { useAnswer } from './use-answer.ts';

const isSettled = (ask: Ask): boolean => ask.state !== 'open' && !isUndelivered(ask);

/** `place` names the session that asks. */
type Props = { ask: Ask; place?: ReactNode; onLate?(error: Error): void };

export function AskCard({ ask, place, onLate }: Props): ReactNode {
  const answering = useAnswer(ask, onLate);
  const session = useLiveSessions().data?.find(({ id }) => id === ask.sessionId);
  const offline = session !== undefined && session.connectivity !== 'online';
  const { label, icon: Icon } = lookOf(ask);
  const open = ask.state === 'open';
  return (
    <article
      className="card ask"
      tabIndex={-1}
      aria-label={`${label}: ${ask.title}`}
      data-ask={ask.id}
      data-settled={isSettled(ask) ? '' : undefined}
      data-tone={open ? (isTask(ask) ? 'busy' : 'warn') : 'muted'}
    >
      <header>
        <span className="ask-kind">
          <Icon /> {label}
        </span>
        {place}
        <Age at={ask.createdAt} />
      </header>
      <h3 className="text">{ask.title}</h3>
      {offline && !isSettled(ask) && (
        <Callout tone="warn" role="note" icon={Unplug} title={`${session.runnerName} is ${session.connectivity}`}>
          <p>{isTask(ask) ? 'Your answer is kept, and goes when it is back.' : 'You can answer when it is back.'}</p>
        </Callout>
      )}
      {open ? <OpenAsk ask={ask} answering={answering} offline={offline} /> : <Outcome ask={ask} />}
      <ErrorNote error={answering.error} />
    </article>
  );
}

/** A timeline gets no more events for an ask whose task or chat moves to another session, so the card also polls. */
export function AskEvent({ event, place }: { event: EventOf<'ask.state'>; place?: ReactNode }): ReactNode {
  const { data: ask } = useQuery({
    queryKey: ['asks', event.data.id, event.at, event.seq],
    queryFn: (): Promise<Ask> => client.call('GET /v1/asks/{id}', { id: event.data.id }),
    initialData: event.data,
    enabled: ({ state }) => !isSettled(state.data ?? event.data),
    refetchInterval: POLL_INTERVAL_MS,
  });
  return <AskCard ask={ask} place={place} />;
}
