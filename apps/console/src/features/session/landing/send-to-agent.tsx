import { type Message, maskSecrets, type Session } from '@farhand/protocol';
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

type Props = {
  session: Session;
  text: string;
  /** Earlier messages. If one has this text, it has been sent, unless that one never reached the agent. */
  earlier?: Message[];
  look?: 'primary';
  onSent?(): void;
  children: string;
};

const cameBack = ({ state }: Message): boolean => state === 'returned' || state === 'cancelled';

/** Sends one message, at one tap. */
export function SendToAgent({ session, text, earlier = [], look, onSent, children }: Props): ReactNode {
  const masked = maskSecrets(text);
  const same = earlier.filter((message) => message.text === masked || message.text === text);
  // One that came back is sent again as a new message.
  const id = useRequestIds()([text, same.filter(cameBack).length]);
  const send = useAction({
    mutationFn: (body: { id: string; text: string }) =>
      client.call('POST /v1/sessions/{id}/messages', { id: session.id, body }),
    onSuccess: onSent,
  });
  const isSent = (send.isSuccess && send.variables.id === id) || !same.every(cameBack);
  if (!takesProse(session)) return null;
  return (
    <>
      <Button
        look={look}
        icon={isSent ? Check : ArrowUp}
        disabled={send.isPending || isSent}
        onClick={() => send.mutate({ id, text })}
      >
        {isSent ? 'Sent' : children}
      </Button>
      <ErrorNote error={send.error} />
    </>
  );
}
