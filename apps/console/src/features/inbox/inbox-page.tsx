import './inbox.css';
import type { InboxAsk } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Link, useSearch } from '@tanstack/react-router';
import { Bell } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useAsks, useChatApprovals, useMe } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { watched } from '../../api/watched.ts';
import { forgetClosedAnswers } from '../../shared/asks/answer-drafts.ts';
import { AskCard } from '../../shared/asks/ask-card.tsx';
import { isTask, isUndelivered } from '../../shared/asks/ask-words.ts';
import { lookOfApproval } from '../../shared/asks/chat-approval.tsx';
import { Page } from '../../shared/page/page.tsx';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { ChatApprovalCard } from './chat-approval-card.tsx';
import { NothingOpen } from './nothing-open.tsx';
import { useCardFocus } from './use-card-focus.ts';

const RECENT_ANSWERS = 5;

/** An answer that failed. Its card says so while it is there. */
type Failed = { id: string; title: string; message: string };

function Group({ title, counted, children }: { title: string; counted?: boolean; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <section className="group" aria-label={title}>
      <h2>
        {title} {counted && <small>{children.length}</small>}
      </h2>
      {children}
    </section>
  );
}

function Place({ ask }: { ask: InboxAsk }): ReactNode {
  return (
    <Link className="clip" to="/sessions/$sessionId" params={{ sessionId: ask.sessionId }}>
      {ask.sessionName ?? ask.sessionTitle ?? ask.engineLabel} · {ask.repoName} on {ask.runnerName}
    </Link>
  );
}

function Inbox(): ReactNode {
  const asks = useAsks('open');
  const { data: open, error } = asks;
  const me = useMe().data;
  const approvals = useChatApprovals();
  const commands = approvals.data ?? [];
  const answers = useAsks('undelivered');
  const undelivered = answers.data ?? [];
  const fresh = [useFresh(asks), useFresh(approvals), !answers.isError].every(Boolean);
  const recent = useQuery({
    queryKey: ['asks', 'answered'],
    queryFn: watched((api) => api.call('GET /v1/asks', { query: { state: 'answered', limit: RECENT_ANSWERS } })),
  });
  const answered = recent.data?.items.filter((ask) => !isUndelivered(ask)) ?? [];
  const [failed, setFailed] = useState<Failed>();
  // A query that has never had an answer is pending again at each try.
  const isLoaded = open !== undefined && approvals.isFetched && answers.isFetched;
  const cardIds = isLoaded ? [...open, ...commands, ...undelivered].map(({ id }) => id).join() : undefined;
  useCardFocus(isLoaded ? `${cardIds}${answered[0]?.id ?? ''}` : '', useSearch({ from: '/shell/inbox' }).ask);

  useEffect(() => {
    if (me && open) void forgetClosedAnswers(me, open);
  }, [me, open]);

  if (!isLoaded) return <Pending error={error} />;
  const late = failed && ![...open, ...commands].some(({ id }) => id === failed.id) && failed;
  const isHeld = undelivered.some(({ delivery, sessionEnded }) => delivery?.state === 'held' && !sessionEnded);
  const isClear = open.length === 0 && approvals.data?.length === 0 && !isHeld;
  if (isClear && !cardIds && answered.length === 0 && !late) return <NothingOpen fresh={fresh} />;

  const onFailureOf = (id: string, title: string) => (failure: Error | null) =>
    setFailed(failure ? { id, title, message: failure.message } : undefined);
  const card = (ask: InboxAsk): ReactNode => (
    <AskCard key={ask.id} ask={ask} place={<Place ask={ask} />} onFailure={onFailureOf(ask.id, ask.title)} />
  );
  // Oldest first, so that a new card never moves the one being read.
  const waiting = open.toReversed();
  return (
    <div className="column inbox">
      {late && (
        <div className="inbox-late">
          <Callout tone="warn" role="alert" title={late.title}>
            <p>{late.message}</p>
            <Button onClick={() => setFailed(undefined)}>Dismiss</Button>
          </Callout>
        </div>
      )}
      {!approvals.data && <ErrorNote error={approvals.error} />}
      {isClear && <NothingOpen fresh={fresh} />}
      <Group title="Blocking an agent" counted>
        {waiting.filter((ask) => !isTask(ask)).map(card)}
      </Group>
      <Group title="Waiting in a chat" counted>
        {commands.toReversed().map((approval) => (
          <ChatApprovalCard
            key={approval.id}
            approval={approval}
            onFailure={onFailureOf(approval.id, lookOfApproval(approval).question)}
          />
        ))}
      </Group>
      <Group title="Tasks for you" counted>
        {waiting.filter(isTask).map(card)}
      </Group>
      <Group title="Answers on their way">{undelivered.toReversed().map(card)}</Group>
      <Group title="Recently answered">{answered.map(card)}</Group>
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
