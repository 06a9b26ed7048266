const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

export const PALETTE_KEYS = APPLE ? '⌘K' : 'Ctrl K';

const within = ({ target }: KeyboardEvent, selector: string): boolean =>
  target instanceof Element && target.closest(selector) !== null;

/** Ctrl-K kills a line in a terminal, and in any text box on a Mac. Neither has a use for ⌘K. */
export function isPaletteKey(event: KeyboardEvent): boolean {
  if (event.key?.toLowerCase() !== 'k' || event.altKey || event.shiftKey) return false;
  return APPLE ? event.metaKey : event.ctrlKey && !within(event, '.xterm');
}

/** Whether nothing else has a claim on this key. Some keyboards need AltGr for `[`, which Windows calls Ctrl-Alt. */
export function isFreeKey(event: KeyboardEvent): boolean {
  const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
  if (modified || event.defaultPrevented || event.isComposing || event.key?.length !== 1) return false;
  return !within(
    event,
    'input:not([type="radio"], [type="checkbox"]), textarea, select, [contenteditable], [role="dialog"], [role="menu"]',
  );
}

/** A terminal takes the focus as it appears, and the next shortcut would be typed into it. This keeps it from doing so. */
export function keepKeys(): void {
  document.querySelector<HTMLElement>('[data-keeps-keys]')?.focus();
}

/** At once if it is shown, and otherwise as it appears. */
export function giveKeysToTerminal(): void {
  (document.activeElement as HTMLElement | null)?.blur();
  document.querySelector<HTMLElement>('.xterm textarea')?.focus();
}
