import './landing.css';
import type { Message, Session } from '@farhand/protocol';
import { ArrowUp, Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client.ts';
import { useRequestIds } from '../../../lib/use-request-ids.ts';
import { abilitiesOf } from '../../../shared/sessions/abilities.ts';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { subjectOf } from './agent-messages.ts';

/** Prose is never typed into a shell. */
export const takesProse = (session: Session): boolean => session.agent && abilitiesOf(session).mayMessage;

type Props = {
  session: Session;
  text: string;
  /** Earlier messages. If one has this subject, it has been sent, unless that one never reached the agent. */
  earlier?: Message[];
  look?: 'primary';
  onSent?(): void;
  children: string;
};

const cameBack = ({ state }: Message): boolean => state === 'returned' || state === 'cancelled';

/** Sends one message, at one tap. */
export function SendToAgent({ session, text, earlier = [], look, onSent, children }: Props): ReactNode {
  const subject = subjectOf(text);
  const same = earlier.filter((message) => subjectOf(message.text) === subject);
  const [sent, setSent] = useState<Message>();
  // Only a try whose answer was lost is repeated under the same id.
  const id = useRequestIds()([text, sent?.id, same.filter(cameBack).length]);
  const send = useAction({
    mutationFn: () => client.call('POST /v1/sessions/{id}/messages', { id: session.id, body: { id, text } }),
    onSuccess(message) {
      setSent(message);
      onSent?.();
    },
  });
  const isNotListedYet = sent && subjectOf(sent.text) === subject && !same.some((message) => message.id === sent.id);
  const isSent = isNotListedYet || !same.every(cameBack);
  if (!takesProse(session)) return null;
  return (
    <>
      <span className="send-to-agent">
        <Button
          look={look}
          icon={isSent ? Check : ArrowUp}
          disabled={send.isPending || isSent}
          onClick={() => send.mutate()}
        >
          {isSent ? 'Sent' : children}
        </Button>
        {isSent && (
          <Button look="quiet" disabled={send.isPending} onClick={() => send.mutate()}>
            Send again
          </Button>
        )}
      </span>
      <ErrorNote error={send.error} />
    </>
  );
}
