import type { ReactNode } from 'react';
import { Store, useStore } from '../api/store.ts';
import { saveDraft, savedDraft } from '../composer/use-draft.ts';
import { lazyComponent } from '../ui/lazy-component.tsx';

const StartDialog = lazyComponent(async () => (await import('./start-dialog.tsx')).StartDialog);
const opened = new Store<{ repoId?: string } | null>(null);

export const PROMPT_DRAFT = 'new-session';

export function openStartDialog(repoId?: string): void {
  opened.set({ repoId });
}

export function startWithPrompt(repoId: string, prompt: string): void {
  const written = savedDraft(PROMPT_DRAFT);
  if (!written.includes(prompt)) saveDraft(PROMPT_DRAFT, [written, prompt].filter(Boolean).join('\n'));
  openStartDialog(repoId);
}

/** Rendered once, above the pages, so that a list that changes underneath cannot take a half-written prompt away. */
export function StartDialogHost(): ReactNode {
  const request = useStore(opened);
  return request && <StartDialog repoId={request.repoId} onClose={() => opened.set(null)} />;
}
