import './inbox.css';
import type { InboxAsk } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Link, useSearch } from '@tanstack/react-router';
import { Bell, Inbox as InboxIcon, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { client } from '../../api/client.ts';
import { useAsks, useEndedSessions, useLiveSessions } from '../../api/queries.ts';
import { refresh, SLOW_POLL_INTERVAL_MS } from '../../api/query-client.ts';
import { AskCard } from '../../shared/asks/ask-card.tsx';
import { isTask, isUndelivered } from '../../shared/asks/ask-words.ts';
import { FirstSession } from '../../shared/machines/first-session.tsx';
import { Page } from '../../shared/page/page.tsx';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';
import { useCardFocus } from './use-card-focus.ts';

const RECENT_ANSWERS = 5;

type GroupProps = { title: string; asks: InboxAsk[]; onLate?(ask: InboxAsk, error: Error): void };

function Group({ title, asks, onLate }: GroupProps): ReactNode {
  if (asks.length === 0) return null;
  return (
    <section className="group" aria-label={title}>
      <h2>
        {title} {onLate && <small>{asks.length}</small>}
      </h2>
      {asks.map((ask) => (
        <AskCard
          key={ask.id}
          ask={ask}
          onLate={(error) => onLate?.(ask, error)}
          place={
            <Link className="clip" to="/sessions/$sessionId" params={{ sessionId: ask.sessionId }}>
              {ask.repoName} on {ask.runnerName} · {ask.sessionTitle ?? ask.engineLabel}
            </Link>
          }
        />
      ))}
    </section>
  );
}

function NothingOpen(): ReactNode {
  const [live, ended] = [useLiveSessions(), useEndedSessions()];
  if (!live.data || !ended.data) return <Pending error={live.error ?? ended.error} />;
  if (live.data.length + ended.data.length === 0) return <FirstSession />;
  return (
    <Empty icon={InboxIcon} title="Nothing needs you">
      <p>Approvals, questions and tasks from all your sessions arrive here.</p>
      <Button icon={Plus} onClick={() => openStartDialog()}>
        New session
      </Button>
    </Empty>
  );
}

function Inbox(): ReactNode {
  const { data: open, error } = useAsks('open');
  const undelivered = useAsks('undelivered').data ?? [];
  const recent = useQuery({
    queryKey: ['asks', 'answered'],
    queryFn: () => client.call('GET /v1/asks', { query: { state: 'answered', limit: RECENT_ANSWERS } }),
    refetchInterval: SLOW_POLL_INTERVAL_MS,
  });
  const answered = recent.data?.items.filter((ask) => !isUndelivered(ask)) ?? [];
  const [late, setLate] = useState<{ title: string; message: string }>();
  const cardIds = open && [...open, ...undelivered].map(({ id }) => id).join();
  useCardFocus(`${cardIds ?? ''}${answered[0]?.id ?? ''}`, useSearch({ from: '/shell/inbox' }).ask);

  // An ask that leaves the open lists should appear under the answered ones at once.
  useEffect(() => {
    if (cardIds !== undefined) refresh('asks', 'answered');
  }, [cardIds]);

  if (!open) return <Pending error={error} />;
  if (!cardIds && answered.length === 0 && !late) return <NothingOpen />;
  const onLate = ({ title }: InboxAsk, { message }: Error): void => setLate({ title, message });
  // Oldest first, so that a new card never moves the one being read.
  const waiting = open.toReversed();
  return (
    <div className="column inbox">
      {late && (
        <div className="inbox-late">
          <Callout tone="warn" role="alert" title={late.title}>
            <p>{late.message}</p>
            <Button onClick={() => setLate(undefined)}>Dismiss</Button>
          </Callout>
        </div>
      )}
      {open.length === 0 && <NothingOpen />}
      <Group title="Blocking an agent" asks={waiting.filter((ask) => !isTask(ask))} onLate={onLate} />
      <Group title="Tasks for you" asks={waiting.filter(isTask)} onLate={onLate} />
      <Group title="Answers on their way" asks={undelivered.toReversed()} />
      <Group title="Recently answered" asks={answered} />
    </div>
  );
}

export function InboxPage(): ReactNode {
  const actions = (
    <>
      <span className="hint wide-only">
        <kbd>J</kbd> <kbd>K</kbd> move between cards
      </span>
      <Link className="button" data-look="quiet" to="/notifications">
        <Bell /> Notifications
      </Link>
    </>
  );
  return (
    <Page title="Inbox" actions={actions} scrolls>
      <Inbox />
    </Page>
  );
}
