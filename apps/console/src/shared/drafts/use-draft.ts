import { useCallback } from 'react';
import { useStore } from '../../lib/store.ts';
import { type UnsentStore, unsentStore } from './unsent-store.ts';

const draftOf = (key: string): UnsentStore<string> => unsentStore(`draft:${key}`, '');

export function savedDraft(key: string): string {
  return draftOf(key).get();
}

export function saveDraft(key: string, text: string): void {
  draftOf(key).set(text);
}

/** Removes text that was sent from the start of a draft, and keeps what was written since. */
export function dropFromDraft(key: string, sent: string): void {
  const text = savedDraft(key);
  if (text.startsWith(sent)) saveDraft(key, text.slice(sent.length).trimStart());
}

/** Text that is kept until it is sent, or the person signs out. */
export function useDraft(key: string): [string, (text: string) => void] {
  const draft = draftOf(key);
  return [useStore(draft), useCallback((text: string) => draft.set(text), [draft])];
}
