import { ImageIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { counted } from '../../lib/counted.ts';
import { attachedIn } from './attached.ts';
import { Picture } from './picture.tsx';

/** The server names an upload with these first, so that two of one name can be told apart. */
const UPLOAD_PREFIX = /^[\da-f]{8}-/;

export type Props = {
  sessionId: string;
  mayDrive: boolean;
  /** What an event names in the engine's transcript. */
  pictures?: string[];
  /** A person's message, which may give attachments by their paths. */
  text?: string;
};

function sourcesOf({ sessionId, pictures = [], text }: Props): Map<string, string> {
  const sources = new Map<string, string>();
  for (const { id, name } of attachedIn(text ?? '')) {
    const { href } = client.urlOf('GET /v1/sessions/{id}/pictures/attached', { id, query: { name } });
    sources.set(href, name.replace(UPLOAD_PREFIX, ''));
  }
  for (const ref of pictures) {
    const { href } = client.urlOf('GET /v1/sessions/{id}/pictures/recorded', { id: sessionId, query: { ref } });
    sources.set(href, text === undefined ? 'A picture that the agent saw' : 'A picture in this message');
  }
  return sources;
}

/** The pictures of one message or tool call. */
export function SessionPictures(props: Props): ReactNode {
  const sources = [...sourcesOf(props)];
  if (!props.mayDrive) {
    return (
      <p className="hint pictures-withheld">
        <ImageIcon /> {counted(sources.length, 'picture')}, shown to those who may drive this session
      </p>
    );
  }
  return (
    <div className="pictures">
      {sources.map(([src, alt]) => (
        <Picture key={src} src={src} alt={alt} />
      ))}
    </div>
  );
}
