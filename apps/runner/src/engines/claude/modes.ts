/** With no flag, Claude Code decides for itself what needs approval. */
export const ASK_FIRST_MODE = 'manual';
export const MODES: string[] = [ASK_FIRST_MODE, 'plan', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions'];
