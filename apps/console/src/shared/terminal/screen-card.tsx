import './terminal.css';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { Age } from '../../ui/age.tsx';
import { Status } from '../../ui/status.tsx';

type Props = {
  text: string;
  capturedAt: string;
  /** It came from the running process at `capturedAt`, and not from the server's saved copy. */
  wasLive: boolean;
  children?: ReactNode;
};

/** A screen as text. It is a picture of the past, so it always shows its age. */
export function ScreenCard({ text, capturedAt, wasLive, children }: Props): ReactNode {
  const body = useRef<HTMLPreElement>(null);
  const trimmed = text.trimEnd();

  // The newest output is at the bottom.
  useLayoutEffect(() => {
    if (trimmed) body.current?.scrollTo({ top: body.current.scrollHeight });
  }, [trimmed]);

  return (
    <figure className="screen" data-old={wasLive ? undefined : ''}>
      <figcaption className="screen-bar">
        <Status tone={wasLive ? 'muted' : 'warn'}>
          {wasLive ? 'Live when read,' : 'Old screen, saved'} <Age at={capturedAt} />
        </Status>
        {children}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <pre ref={body} tabIndex={0}>
        {trimmed || '(The screen is blank.)'}
      </pre>
    </figure>
  );
}
