import './terminal.css';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { Age } from '../../ui/age.tsx';
import { Status } from '../../ui/status.tsx';

type Props = {
  text: string;
  capturedAt: string;
  /** It came from the running process at `capturedAt`, and not from the server's saved copy. */
  wasLive: boolean;
  /** Its session has no terminal, and `text` is the end of its conversation. */
  isConversation?: boolean;
  children?: ReactNode;
};

/** A screen as text. It is a picture of the past, so it always shows its age. */
export function ScreenCard({ text, capturedAt, wasLive, isConversation, children }: Props): ReactNode {
  const body = useRef<HTMLPreElement>(null);
  const [live, old] = isConversation
    ? ['The conversation, read', 'The conversation, as saved']
    : ['Live when read,', 'Old screen, saved'];
  const trimmed = text.trimEnd();

  // The newest output is at the bottom.
  useLayoutEffect(() => {
    if (trimmed) body.current?.scrollTo({ top: body.current.scrollHeight });
  }, [trimmed]);

  return (
    <figure className="screen" data-old={wasLive ? undefined : ''}>
      <figcaption className="screen-bar">
        <Status tone={wasLive ? 'muted' : 'warn'}>
          {wasLive ? live : old} <Age at={capturedAt} />
        </Status>
        {children}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <pre ref={body} tabIndex={0}>
        {trimmed || (isConversation ? '(Nothing has been said yet.)' : '(The screen is blank.)')}
      </pre>
    </figure>
  );
}
