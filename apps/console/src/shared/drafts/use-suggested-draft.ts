import { useState } from 'react';
import { useDraft } from './use-draft.ts';

/** A draft that reads as `suggested` until the person writes in it. They may then empty it. */
export function useSuggestedDraft(key: string, suggested: string): [string, (text: string) => void] {
  const [draft, setDraft] = useDraft(key);
  const [isEdited, setEdited] = useState(false);
  function edit(text: string): void {
    setEdited(true);
    setDraft(text);
  }
  return [draft || (isEdited ? '' : suggested), edit];
}
