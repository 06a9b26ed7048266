import { type RefObject, useCallback, useRef } from 'react';
import { useDraft } from '../drafts/use-draft.ts';

export type ComposerState = {
  input: RefObject<HTMLTextAreaElement | null>;
  text: string;
  setText(text: string): void;
  /** Gives text back for editing, after whatever is being written. Its identity is stable. */
  restore(text: string): void;
};

export function useComposer(draftKey: string): ComposerState {
  const input = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useDraft(draftKey);
  const restore = useCallback(
    (returned: string): void => {
      setText([input.current?.value, returned].filter(Boolean).join('\n'));
      input.current?.focus();
    },
    [setText],
  );
  return { input, text, setText, restore };
}
