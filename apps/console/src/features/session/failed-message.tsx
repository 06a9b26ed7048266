import type { EventData } from '@farhand/protocol';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';
import { useAction } from '../../ui/use-action.ts';

type Props = { sessionId: string; message: EventData<'message.state'>; text?: string; onEdit?(text: string): void };

/** A message that came back or is unconfirmed. Its text is fetched for editing, since the timeline's is masked. */
export function FailedMessage({ sessionId, message, text, onEdit }: Props): ReactNode {
  const edit = useAction({
    mutationFn: () =>
      client.call('GET /v1/sessions/{id}/messages/{messageId}', { id: sessionId, messageId: message.id }),
    onSuccess: (whole) => onEdit?.(whole.text),
  });
  const title = message.state === 'returned' ? 'Message returned' : 'Message typed, but not confirmed';
  return (
    <Callout tone="warn" role="note" icon={Undo2} title={title}>
      {text && <blockquote className="text">{text}</blockquote>}
      <p>
        <Prose>{message.reason ?? 'See whether it arrived before you send it again.'}</Prose>
      </p>
      <ErrorNote error={edit.error} />
      {onEdit && <Button onClick={() => edit.mutate()}>Edit and send again</Button>}
    </Callout>
  );
}
