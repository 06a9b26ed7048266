import type { TimelineEvent } from '@farhand/protocol';
import { type ReactNode, useEffect } from 'react';
import { useStore } from '../../lib/store.ts';
import { Button } from '../../ui/button.tsx';
import { Prose } from '../../ui/prose.tsx';
import { Status, type Tone } from '../../ui/status.tsx';
import type { Outbox } from './outbox.ts';

type ItemProps = { text: string; tone: Tone; state: string; pictures?: ReactNode; children?: ReactNode };

/** A message on its way, shown above the composer with what it waits for. */
export function TrayItem({ text, tone, state, pictures, children }: ItemProps): ReactNode {
  return (
    <li className="tray-item">
      <p className="clip">{text.slice(0, 300)}</p>
      {pictures}
      <Status tone={tone}>
        <Prose>{state}</Prose>
      </Status>
      <div className="tray-actions">{children}</div>
    </li>
  );
}

function mentions(event: TimelineEvent, id: string): boolean {
  if (event.type === 'message.state') return event.data.id === id;
  return event.type === 'user.message' && event.data.messageId === id;
}

type Props = { outbox: Outbox; events: TimelineEvent[] | undefined; onEdit(text: string): void };

export function OutboxTray({ outbox, events, onEdit }: Props): ReactNode {
  const messages = useStore(outbox);

  // The timeline shows that a message arrived, even if the answer to its request was lost.
  useEffect(() => {
    for (const { id } of messages) if (events?.some((event) => mentions(event, id))) outbox.remove(id);
  }, [messages, events, outbox]);

  return messages.map(({ id, text, problem, found }) => (
    <TrayItem
      key={id}
      text={text}
      tone={found !== undefined ? 'warn' : problem ? 'bad' : 'muted'}
      state={problem ?? 'Sending…'}
    >
      {problem && (
        <>
          <Button
            look="quiet"
            onClick={() => {
              outbox.remove(id);
              onEdit(text);
            }}
          >
            Edit
          </Button>
          <Button
            onClick={() => {
              if (found !== undefined) outbox.reader = found;
              outbox.send(text, id);
            }}
          >
            {found === undefined ? 'Retry' : found ? `Type it into ${found}` : 'Run it'}
          </Button>
        </>
      )}
    </TrayItem>
  ));
}
