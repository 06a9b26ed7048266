import './composer.css';
import { byteLength, MAX_MESSAGE_BYTES } from '@farhand/protocol';
import { ArrowUp } from 'lucide-react';
import type { ComponentProps, KeyboardEvent, ReactNode, SyntheticEvent } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { hasKeyboard, isComposing } from '../../ui/keys.ts';
import { isSendKey } from './send-key.ts';
import type { ComposerState } from './use-composer.ts';

type Props = Omit<ComponentProps<'textarea'>, 'value' | 'onChange'> & {
  state: ComposerState;
  /** What is sent, if that is more than the text. */
  message?: string;
  /** Drawn over the text. */
  above?: ReactNode;
  /** Clears the text once it has taken it. */
  onSend(text: string): void;
  /** The person can still write. */
  sendDisabled?: boolean;
  /** Drawn beside the send button. */
  children?: ReactNode;
};

/** The box in which a message is written. `onKeyDown` sees a key first, and may take it. */
export function Composer(props: Props): ReactNode {
  const { state, message = state.text, above, onSend, sendDisabled, onKeyDown, children, ...textarea } = props;
  const tooLong = byteLength(message) > MAX_MESSAGE_BYTES;
  const ready = message.trim() !== '' && !tooLong && !sendDisabled;

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (ready) onSend(message);
    state.input.current?.focus();
  }

  function onKey(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (!isComposing(event)) onKeyDown?.(event);
    if (!event.defaultPrevented && isSendKey(event)) submit(event);
  }

  return (
    <form className="composer" onSubmit={submit}>
      {above}
      <textarea
        rows={1}
        dir="auto"
        autoCapitalize="off"
        autoCorrect="off"
        enterKeyHint={hasKeyboard() ? 'send' : 'enter'}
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
