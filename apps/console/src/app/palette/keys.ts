const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

export const PALETTE_KEYS = APPLE ? '⌘K' : 'Ctrl K';

const within = ({ target }: KeyboardEvent, selector: string): boolean =>
  target instanceof Element && target.closest(selector) !== null;

/** Ctrl-K kills a line in a terminal, and in any text box on a Mac. Neither has a use for ⌘K. */
export function isPaletteKey(event: KeyboardEvent): boolean {
  if (event.key?.toLowerCase() !== 'k' || event.altKey || event.shiftKey) return false;
  return APPLE ? event.metaKey : event.ctrlKey && !within(event, '.xterm');
}

/** Whether this key may be a shortcut. Some keyboards need AltGr for `[`, which Windows calls Ctrl-Alt. */
export function isFreeKey(event: KeyboardEvent): boolean {
  const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
  if (modified || event.defaultPrevented || event.isComposing || event.key?.length !== 1) return false;
  return !within(
    event,
    'input:not([type="radio"], [type="checkbox"]), textarea, select, [contenteditable], [role="dialog"], [role="menu"]',
  );
}
