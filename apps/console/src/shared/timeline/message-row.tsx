import type { ReactNode } from 'react';
import { Markdown } from '../markdown/markdown.tsx';
import { Sender } from '../people/people.tsx';
import type { EventOf } from './rows.ts';

/** The lines that stand for pictures which are drawn under the message. */
const PICTURE_MARKS = /^\[image\]$\n?/gm;

export function Truncated({ data }: { data: { truncated?: boolean } }): ReactNode {
  return data.truncated ? <small className="hint">Cut short to fit the size limit of an event.</small> : null;
}

export function MessageRow({ event }: { event: EventOf<'user.message' | 'assistant.message'> }): ReactNode {
  return (
    <div
      className={event.type === 'user.message' ? 'speech from-user' : 'speech'}
      title={new Date(event.at).toLocaleString()}
    >
      {event.type === 'user.message' && event.data.sender && <Sender person={event.data.sender} />}
      {event.type === 'assistant.message' ? (
        <Markdown>{event.data.text}</Markdown>
      ) : (
        <p className="text" dir="auto">
          {event.data.pictures ? event.data.text.replace(PICTURE_MARKS, '').trim() : event.data.text}
        </p>
      )}
      <Truncated data={event.data} />
    </div>
  );
}
