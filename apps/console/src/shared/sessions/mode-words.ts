const MODE_WORDS = new Map([
  ['manual', 'Ask first'],
  ['default', 'Ask first'],
  ['plan', 'Plan only'],
  ['acceptEdits', 'Accept edits'],
  ['auto_edit', 'Accept edits'],
  ['auto', 'Let it decide'],
  ['dontAsk', 'Deny, never ask'],
  ['bypassPermissions', 'Allow everything'],
  ['yolo', 'Allow everything'],
  ['read-only', 'Ask first'],
  ['workspace-write', 'Write in the folder'],
  ['approve-for-me', 'Let it decide'],
  ['danger-full-access', 'Allow everything'],
  ['ask', 'Ask first'],
  ['configured', 'As configured'],
]);

/** What a permission mode lets an agent do. One that is not known here goes by the engine's own name. */
export function modeWords(mode: string): string {
  return MODE_WORDS.get(mode) ?? mode;
}
