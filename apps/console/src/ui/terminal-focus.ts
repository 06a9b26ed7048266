/** A terminal takes the focus as it appears, and the next shortcut would be typed into it. This keeps it from doing so. */
export function keepFocusFromTerminal(): void {
  document.querySelector<HTMLElement>('[data-holds-focus]')?.focus();
}

/** Focuses the terminal now if it is shown, and otherwise when it appears. */
export function focusTerminal(): void {
  (document.activeElement as HTMLElement | null)?.blur();
  document.querySelector<HTMLElement>('.xterm textarea')?.focus();
}
