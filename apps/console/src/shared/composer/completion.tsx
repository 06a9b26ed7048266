import { type ReactNode, useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { CompletionMenu, type KeyHandler } from './completion-menu.tsx';
import type { ComposerState } from './use-composer.ts';
import { replaceWord, wordAt } from './word.ts';

type Props = { sessionId: string; state: ComposerState; keys: KeyHandler };

/** Offers commands after a `/`, and files after an `@`. Only typing opens it, so the arrows can pass through a name. */
export function Completion({ sessionId, state: { input, text, setText }, keys }: Props): ReactNode {
  /** Where the caret was left by typing, for as long as it stays there. */
  const [caret, setCaret] = useState<number>();

  useEffect(() => {
    const box = input.current;
    if (!box) return;
    const listening = new AbortController();
    const { signal } = listening;
    const open = (): void => setCaret(box.selectionEnd);
    // After React's own listener. A render before that would put the old text back.
    document.addEventListener('input', ({ target }) => target === box && open(), { signal });
    document.addEventListener(
      'selectionchange',
      () => setCaret((at) => (box.selectionStart === at && box.selectionEnd === at ? at : undefined)),
      { signal },
    );
    box.addEventListener('blur', () => setCaret(undefined), { signal });
    // This is loaded by the first key that needs it.
    if (box === document.activeElement) open();
    return () => listening.abort();
  }, [input]);

  const word = caret === undefined ? undefined : wordAt(text, caret);
  if (!word) return null;
  return (
    <CompletionMenu
      key={word.start + word.typed.charAt(0)}
      sessionId={sessionId}
      typed={word.typed}
      input={input}
      keys={keys}
      onClose={() => setCaret(undefined)}
      onPick={(completion) => {
        const next = replaceWord(text, word, completion);
        flushSync(() => {
          setCaret(undefined);
          setText(next.text);
        });
        input.current?.setSelectionRange(next.caret, next.caret);
      }}
    />
  );
}
