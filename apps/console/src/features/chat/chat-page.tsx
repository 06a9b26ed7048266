import type { Chat, EventType, TimelineEvent } from '@farhand/protocol';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useNavigate, useParams } from '@tanstack/react-router';
import { Square } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { queryClient, refresh } from '../../api/query-client.ts';
import { watched } from '../../api/watched.ts';
import { outboxFor } from '../../shared/composer/outbox.ts';
import { OutboxTray } from '../../shared/composer/outbox-tray.tsx';
import { useComposer } from '../../shared/composer/use-composer.ts';
import { storageName } from '../../shared/drafts/unsent-store.ts';
import { NotFound } from '../../shared/page/not-found.tsx';
import { Page } from '../../shared/page/page.tsx';
import { Feed } from '../../shared/timeline/feed.tsx';
import { LinkStatus } from '../../shared/timeline/link-status.tsx';
import { useTimeline } from '../../shared/timeline/use-timeline.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Pending } from '../../ui/empty.tsx';
import { ChatCommands } from './cards/next-part.tsx';
import { ChatComposer } from './chat-composer.tsx';
import { ChatRow } from './chat-row.tsx';
import { toChatRows } from './chat-rows.ts';
import { Suggestions } from './suggestions.tsx';

const PARENT = { to: '/chats', label: 'Chat' } as const;
/** A turn may have named the chat, opened a session or found a machine gone, and any window may move it. */
const CHANGES_MUCH: EventType[] = ['turn.ended', 'notice', 'agent.answered', 'tool.result', 'approval.requested'];

function isAnswering(events: TimelineEvent[]): boolean {
  const asked = events.findLast((event) => event.type === 'user.message')?.data.messageId;
  return asked !== undefined && !events.some((event) => event.type === 'turn.ended' && event.data.messageId === asked);
}

function DeleteChat({ chatId }: { chatId: string }): ReactNode {
  const navigate = useNavigate();

  async function remove(): Promise<void> {
    await client.call('DELETE /v1/chats/{id}', { id: chatId });
    await navigate({ to: '/chats', replace: true });
    refresh('chats');
  }

  return (
    <ConfirmButton label="Delete this chat" action="Delete chat" run={remove}>
      Its messages are deleted for good. The sessions that it used are not touched.
    </ConfirmButton>
  );
}

function Conversation({ chat }: { chat: Chat }): ReactNode {
  const { id } = chat;
  const owner = { kind: 'chats', id } as const;
  const [timeline, { events, link }] = useTimeline(owner);
  const composer = useComposer(storageName(owner));
  const outbox = outboxFor(owner);
  const pickRepo = useMutation({
    mutationFn: (repoId: string) => client.call('PATCH /v1/chats/{id}', { id, body: { repoId } }),
    onSuccess: (changed) => queryClient.setQueryData(['chats', chat.id], changed),
  });

  const stop = useMutation({ mutationFn: () => client.call('POST /v1/chats/{id}/stop', { id }) });
  const rows = useMemo(() => toChatRows(events ?? []), [events]);
  const isAsking = rows.some(({ event, decision }) => event.type === 'approval.requested' && !decision);

  const lastChange = events?.findLast(({ type }) => CHANGES_MUCH.includes(type))?.seq;
  useEffect(() => {
    if (lastChange) for (const key of ['chats', 'sessions', 'runners']) refresh(key);
  }, [lastChange]);
  const lastAsked = events?.findLast(({ type }) => type.startsWith('approval.') || type === 'turn.ended')?.seq;
  useEffect(() => {
    if (lastAsked) refresh('chat-approvals');
  }, [lastAsked]);
  const lastAsk = events?.findLast(({ type }) => type === 'ask.state')?.seq;
  useEffect(() => {
    if (lastAsk) refresh('asks', 'open');
  }, [lastAsk]);

  function send(text: string): void {
    timeline.jumpToEnd();
    outbox.send(text);
  }

  function sendDraft(text: string): void {
    send(text);
    composer.setText('');
  }

  const sessionId = pickRepo.isPending ? null : chat.sessionId;

  const actions = (
    <>
      <LinkStatus link={link} />
      <DeleteChat chatId={chat.id} />
    </>
  );
  return (
    <Page title={chat.title ?? 'New chat'} parent={PARENT} actions={actions}>
      <div className="chat">
        <Feed timeline={timeline} label="Chat">
          <ChatCommands value={{ sessionId, send }}>
            {rows.map((row) => (
              <ChatRow key={row.key} chatId={id} row={row} />
            ))}
          </ChatCommands>
          {events?.length === 0 && <Suggestions composer={composer} />}
          {events && link === 'following' && isAnswering(events) && !isAsking && (
            <p className="loading answering">
              Working…
              <Button look="quiet" icon={Square} onClick={() => stop.mutate()}>
                Stop
              </Button>
            </p>
          )}
        </Feed>
        <div className="dock">
          <ErrorNote error={pickRepo.error ?? stop.error} />
          <ul className="tray" aria-label="Messages on their way" aria-live="polite">
            <OutboxTray outbox={outbox} events={events} onEdit={composer.restore} />
          </ul>
          <ChatComposer
            state={composer}
            onSend={sendDraft}
            // Until the server has the new repo, a command would go to the old one.
            sendDisabled={pickRepo.isPending}
            repoId={pickRepo.isPending ? pickRepo.variables : chat.repoId}
            sessionId={sessionId}
            onRepo={pickRepo.mutate}
          />
        </div>
      </div>
    </Page>
  );
}

export function ChatPage(): ReactNode {
  const { chatId: id } = useParams({ from: '/shell/chats/$chatId' });
  const { data: chat, error } = useQuery({
    queryKey: ['chats', id],
    queryFn: watched((api) => api.call('GET /v1/chats/{id}', { id })),
  });
  const missing = failedWith(error, 'not_found', 'invalid_request');
  if (chat && !missing) return <Conversation chat={chat} />;
  return (
    <Page title="Chat" parent={PARENT}>
      {missing ? <NotFound thing="chat" /> : <Pending error={error} />}
    </Page>
  );
}
