import { type ReactNode, useMemo } from 'react';
import { Markdown } from '../markdown/markdown.tsx';
import { Said } from '../markdown/said.ts';
import { Sender } from '../people/people.tsx';
import { withoutAttachedPictures } from '../pictures/attached.ts';
import type { EventOf } from './rows.ts';

/** The lines that stand for pictures which are drawn under the message. */
const PICTURE_MARKS = /^\[image\]$\n?/gm;

export function Truncated({ data }: { data: { truncated?: boolean } }): ReactNode {
  return data.truncated ? <small className="hint">Cut short to fit the size limit of an event.</small> : null;
}

function Reply({ at, cwd, text }: { at: string; cwd?: string; text: string }): ReactNode {
  const said = useMemo(() => ({ at, cwd }), [at, cwd]);
  return (
    <Said value={said}>
      <Markdown>{text}</Markdown>
    </Said>
  );
}

function wordsOf({ text, pictures }: EventOf<'user.message'>['data']): string {
  return withoutAttachedPictures(pictures ? text.replace(PICTURE_MARKS, '').trim() : text);
}

type Props = { event: EventOf<'user.message' | 'assistant.message'>; hasPicturesBelow?: boolean };

export function MessageRow({ event, hasPicturesBelow }: Props): ReactNode {
  return (
    <div
      className={event.type === 'user.message' ? 'speech from-user' : 'speech'}
      title={new Date(event.at).toLocaleString()}
    >
      {event.type === 'user.message' && event.data.sender && <Sender person={event.data.sender} />}
      {event.type === 'assistant.message' ? (
        <Reply at={event.at} {...event.data} />
      ) : (
        <p className="text" dir="auto">
          {hasPicturesBelow ? wordsOf(event.data) : event.data.text}
        </p>
      )}
      <Truncated data={event.data} />
    </div>
  );
}
