import { type EventData, MASK } from '@farhand/protocol';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { useAction } from '../../ui/use-action.ts';

type Props = { sessionId: string; prompt: EventData<'user.message'>; onEdit?(text: string): void };

/** Stands under a prompt that the engine dropped from its conversation. */
export function TakenBack({ sessionId: id, prompt: { text, truncated, messageId }, onEdit }: Props): ReactNode {
  const edit = useAction({
    async mutationFn() {
      if (!truncated || !messageId) return text;
      return (await client.call('GET /v1/sessions/{id}/messages/{messageId}', { id, messageId })).text;
    },
    onSuccess: (whole) => onEdit?.(whole),
  });
  return (
    <div className="taken-back" role="note">
      <small>
        <Undo2 /> Interrupted and taken back. The agent does not remember it.
      </small>
      {onEdit && text.includes(MASK) && (
        <small>A secret in it was not kept. Type that again where it says {MASK}.</small>
      )}
      {onEdit && <Button onClick={() => edit.mutate()}>Edit and send again</Button>}
      <ErrorNote error={edit.error} />
    </div>
  );
}
