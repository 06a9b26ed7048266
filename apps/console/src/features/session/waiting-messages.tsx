import type { Message, WaitingFor } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { TrayItem } from '../../shared/composer/outbox-tray.tsx';
import { useIsMe } from '../../shared/people/access.ts';
import { Button } from '../../ui/button.tsx';
import { useAction } from '../../ui/use-action.ts';

const WAITS: Record<WaitingFor, string> = {
  starting: 'Waiting for the engine to start',
  dialog: 'Waiting for you to answer in the terminal',
  draft: 'Waiting for a draft in the terminal',
  turn: 'Queued until turn ends',
  runner: 'Waiting for the machine to come back',
  earlier: 'Waiting for an earlier message',
  time: 'Waiting for the time to try again',
};

function WaitingMessage({ sessionId, message }: { sessionId: string; message: Message }): ReactNode {
  const act = useAction({
    mutationFn: (action: 'messages/{messageId}/cancel' | 'messages/{messageId}/now' | 'draft/clear') =>
      client.call(`POST /v1/sessions/{id}/${action}`, { id: sessionId, messageId: message.id }),
    onSettled: () => refresh('sessions', sessionId, 'messages'),
  });
  const text = useIsMe(message.sender.id) ? message.text : `${message.sender.name}: ${message.text}`;
  if (message.state === 'delivering') return <TrayItem text={text} tone="busy" state="Typed, waiting for a receipt" />;
  if (message.state !== 'queued') return <TrayItem text={text} tone="muted" state="Not delivered yet" />;
  const state = act.error?.message ?? (message.waitingFor && WAITS[message.waitingFor]) ?? 'Queued';
  return (
    <TrayItem text={text} tone={act.error ? 'bad' : 'warn'} state={state}>
      <Button look="quiet" disabled={act.isPending} onClick={() => act.mutate('messages/{messageId}/cancel')}>
        Cancel
      </Button>
      {message.waitingFor === 'turn' && (
        <Button disabled={act.isPending} onClick={() => act.mutate('messages/{messageId}/now')}>
          Send now
        </Button>
      )}
      {message.waitingFor === 'draft' && (
        <Button disabled={act.isPending} onClick={() => act.mutate('draft/clear')}>
          Save and clear the draft
        </Button>
      )}
    </TrayItem>
  );
}

/** The messages that the server holds and has not yet delivered. */
export function WaitingMessages({ sessionId }: { sessionId: string }): ReactNode {
  const { data } = useQuery({
    queryKey: ['sessions', sessionId, 'messages'],
    queryFn: () => client.list('GET /v1/sessions/{id}/messages', { id: sessionId }),
  });
  return data?.map((message) => <WaitingMessage key={message.id} sessionId={sessionId} message={message} />);
}
