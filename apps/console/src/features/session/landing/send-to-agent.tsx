import type { Session } from '@farhand/protocol';
import { ArrowUp, Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../../api/client.ts';
import { useRequestIds } from '../../../lib/use-request-ids.ts';
import { abilitiesOf } from '../../../shared/sessions/abilities.ts';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { useAction } from '../../../ui/use-action.ts';

/** Prose is never typed into a shell. */
export const takesProse = (session: Session): boolean => session.agent && abilitiesOf(session).mayMessage;

type Props = { session: Session; text: string; look?: 'primary'; onSent?(): void; children: string };

/** Sends one message, at one tap. */
export function SendToAgent({ session, text, look, onSent, children }: Props): ReactNode {
  const idFor = useRequestIds();
  const send = useAction({
    mutationFn: (text: string) =>
      client.call('POST /v1/sessions/{id}/messages', { id: session.id, body: { id: idFor(text), text } }),
    onSuccess: onSent,
  });
  const isSent = send.isSuccess && send.variables === text;
  if (!takesProse(session)) return null;
  return (
    <>
      <Button
        look={look}
        icon={isSent ? Check : ArrowUp}
        disabled={send.isPending || isSent}
        onClick={() => send.mutate(text)}
      >
        {isSent ? 'Sent' : children}
      </Button>
      <ErrorNote error={send.error} />
    </>
  );
}
