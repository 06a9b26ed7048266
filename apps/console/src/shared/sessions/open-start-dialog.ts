import type { StartSession } from '@farhand/protocol';
import { Store } from '../../lib/store.ts';
import { saveDraft, savedDraft } from '../drafts/use-draft.ts';

/** A folder that is there already, and the words to show it by. */
export type StartFolder = {
  place: Pick<StartSession, 'beside' | 'inWorktree'>;
  branch: string | null;
  path: string | null;
};

type StartRequest = { repoId?: string; engine?: string; folder?: StartFolder; handsOver?: string; addsRepoOn?: string };

/** Set while the dialog is open. The shell draws it, so any page can open it. */
export const startDialog = new Store<StartRequest | null>(null);

export const PROMPT_DRAFT = 'new-session';

export function openStartDialog(repoId?: string): void {
  startDialog.set({ repoId });
}

/** The new session takes over the work of this one. */
export function openHandOverDialog(sessionId: string): void {
  startDialog.set({ handsOver: sessionId });
}

/** The key of the draft of a hand-over's first message. */
export function handOverDraft(sessionId: string): string {
  return `hand-over:${sessionId}`;
}

/** In a new session, or with `handsOver` in a hand-over of that one. */
export function startWithPrompt(repoId: string, engine: string, prompt: string, handsOver?: string): void {
  const key = handsOver ? handOverDraft(handsOver) : PROMPT_DRAFT;
  const written = savedDraft(key);
  if (!written.includes(prompt)) saveDraft(key, [written, prompt].filter(Boolean).join('\n'));
  startDialog.set({ repoId, engine, handsOver });
}
