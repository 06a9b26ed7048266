import type { Message, Session, WaitingFor } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { TrayItem } from '../../shared/composer/outbox-tray.tsx';
import { useIsMe } from '../../shared/people/access.ts';
import { Pictures } from '../../shared/pictures/lazy-pictures.tsx';
import { Button } from '../../ui/button.tsx';
import { useAction } from '../../ui/use-action.ts';

const WAITS: Record<WaitingFor, string> = {
  starting: 'Waiting for the engine to start',
  dialog: 'Waiting until you answer the agent',
  draft: 'Waiting for a draft in the terminal',
  turn: 'Queued until turn ends',
  runner: 'Waiting for the machine to come back',
  earlier: 'Waiting for an earlier message',
  time: 'Waiting for the time to try again',
};

function waitOf({ waitingFor, notBefore }: Message): string {
  if (waitingFor !== 'time' || !notBefore) return (waitingFor && WAITS[waitingFor]) ?? 'Queued';
  // In the server's words for a time, which are shown in the reader's zone.
  return `Waiting until ${notBefore.slice(0, 16).replace('T', ' ')} UTC`;
}

export function WaitingMessage({ session, message }: { session: Session; message: Message }): ReactNode {
  const sessionId = session.id;
  const act = useAction({
    mutationFn: (action: 'messages/{messageId}/cancel' | 'messages/{messageId}/now' | 'draft/clear') =>
      client.call(`POST /v1/sessions/{id}/${action}`, { id: sessionId, messageId: message.id }),
    onSettled: () => refresh('sessions', sessionId, 'messages'),
  });
  const text = useIsMe(message.sender.id) ? message.text : `${message.sender.name}: ${message.text}`;
  // Only someone who may drive has the tray.
  const shown = { text, pictures: <Pictures sessionId={sessionId} text={message.text} mayDrive /> };
  if (message.state === 'delivering') return <TrayItem {...shown} tone="busy" state="Typed, waiting for a receipt" />;
  if (message.state !== 'queued') return <TrayItem {...shown} tone="muted" state="Not delivered yet" />;
  const state = act.error?.message ?? waitOf(message);
  return (
    <TrayItem {...shown} tone={act.error ? 'bad' : 'warn'} state={state}>
      <Button look="quiet" disabled={act.isPending} onClick={() => act.mutate('messages/{messageId}/cancel')}>
        Cancel
      </Button>
      {((message.waitingFor === 'turn' && session.supports.terminal) || message.waitingFor === 'time') && (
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
