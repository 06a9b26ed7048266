import { useCallback, useState } from 'react';
import { readSaved, save } from '../ui/saved.ts';

type SetDraft = (text: string) => void;

export function savedDraft(key: string): string {
  return readSaved('sessionStorage', `draft:${key}`, '');
}

export function saveDraft(key: string, text: string): void {
  save('sessionStorage', `draft:${key}`, text || null);
}

/** Text that outlasts a reload or a visit to another page, in this tab. */
export function useDraft(key: string): [string, SetDraft] {
  const [text, setText] = useState(() => savedDraft(key));
  const setDraft = useCallback<SetDraft>(
    (next) => {
      saveDraft(key, next);
      setText(next);
    },
    [key],
  );
  return [text, setDraft];
}
