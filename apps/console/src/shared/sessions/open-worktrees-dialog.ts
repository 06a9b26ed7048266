import { Store } from '../../lib/store.ts';

/** The id of the repo whose worktrees are shown. The shell draws the dialog, so any page can open it. */
export const worktreesDialog = new Store<string | null>(null);
