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
