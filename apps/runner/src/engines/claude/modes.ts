/** With no flag, Claude Code decides for itself what needs approval. */
export const ASK_FIRST_MODE = 'manual';
/** Its settings, hooks and transcripts have another name for that mode than its flag has. */
export const RECORDED_ASK_FIRST = 'default';
export const EDIT_MODE = 'acceptEdits';
export const MODES: string[] = [ASK_FIRST_MODE, 'plan', EDIT_MODE, 'auto', 'dontAsk', 'bypassPermissions'];
