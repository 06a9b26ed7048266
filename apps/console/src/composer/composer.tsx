import './composer.css';
import { byteLength, MAX_MESSAGE_BYTES } from '@farhand/protocol';
import { ArrowUp } from 'lucide-react';
import type { ComponentProps, KeyboardEvent, ReactNode, SyntheticEvent } from 'react';
import { IconButton } from '../ui/button.tsx';
import { isComposing, isSubmitKey } from '../ui/keys.ts';
import type { ComposerState } from './use-composer.ts';

type Props = Omit<ComponentProps<'textarea'>, 'value' | 'onChange'> & {
  state: ComposerState;
  /** Clears the text once it has taken it. */
  onSend(text: string): void;
  /** Writing goes on, but nothing can be sent. */
  held?: boolean;
  /** Drawn beside the send button. */
  children?: ReactNode;
};

/** Enter sends and Shift+Enter breaks the line. `onKeyDown` sees a key first, and may take it. */
export function Composer({ state, onSend, held, onKeyDown, children, ...textarea }: Props): ReactNode {
  const tooLong = byteLength(state.text) > MAX_MESSAGE_BYTES;
  const ready = state.text.trim() !== '' && !tooLong && !held;

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (ready) onSend(state.text);
    state.input.current?.focus();
  }

  function onKey(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (!isComposing(event)) onKeyDown?.(event);
    if (!event.defaultPrevented && isSubmitKey(event)) submit(event);
  }

  return (
    <form className="composer" onSubmit={submit}>
      <textarea
        rows={1}
        dir="auto"
        autoCapitalize="off"
        autoCorrect="off"
        enterKeyHint="send"
        {...textarea}
        ref={state.input}
        value={state.text}
        onChange={(event) => state.setText(event.target.value)}
        onKeyDown={onKey}
      />
      {tooLong && (
        <p className="composer-problem" data-tone="bad" role="alert">
          This is over the limit of {MAX_MESSAGE_BYTES / 1024} KiB. Shorten it, or put it in a file in the repo.
        </p>
      )}
      <div className="composer-bar">
        {children}
        <IconButton type="submit" look="primary" label="Send" icon={ArrowUp} disabled={!ready} />
      </div>
    </form>
  );
}
