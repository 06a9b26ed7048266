import type { KeyboardEvent } from 'react';

/** Safari ends a composition before the Enter that confirmed it, and marks that key only with this code. */
const IME_KEY_CODE = 229;

/** Whether this key belongs to an input method, and so must not act as a command. */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || nativeEvent.keyCode === IME_KEY_CODE;
}

export function isSubmitKey(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !isComposing(event);
}

/** On a touch screen, taking the focus would cover half of the page with a keyboard. */
export function hasKeyboard(): boolean {
  return !matchMedia('(pointer: coarse)').matches;
}

/** ArrowDown and ArrowUp move the focus among the elements of `within` that match `stops`. */
export function moveFocusByArrows(event: KeyboardEvent, within: Element | null, stops: string): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || isComposing(event)) return;
  event.preventDefault();
  const all = [...(within?.querySelectorAll<HTMLElement>(stops) ?? [])];
  all[all.indexOf(event.target as HTMLElement) + by]?.focus();
}
