import '../terminal/terminal.css';
import type { Ask } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import type { FormProps } from './permission.tsx';
import { TerminalLink } from './terminal-link.tsx';

/** The dialog as its terminal shows it, and the way there. */
export function DialogScreen({ ask: { sessionId, detail }, offline }: { ask: Ask; offline: boolean }): ReactNode {
  return (
    <>
      {detail.screen !== undefined && (
        <div className="screen" data-old={offline ? '' : undefined}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
          <pre tabIndex={0}>{detail.screen.replace(/^\s*\n/, '').trimEnd()}</pre>
        </div>
      )}
      <div className="ask-actions">
        <TerminalLink sessionId={sessionId} />
      </div>
    </>
  );
}

/** No choice stands out, since Farhand cannot know which is the safe one. */
export function DialogForm({ ask, give }: FormProps): ReactNode {
  return (
    <div className="ask-options ask-choices">
      {ask.detail.options?.map((option) => (
        <Button key={option} onClick={() => give({ option })}>
          {option}
        </Button>
      ))}
    </div>
  );
}
