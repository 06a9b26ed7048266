import type { KeyboardEvent } from 'react';
import { hasKeyboard, isSubmitKey } from '../../ui/keys.ts';

/** An on-screen keyboard has no Shift+Enter, so there Enter adds a line. With Ctrl or Command it always sends. */
export function isSendKey(event: KeyboardEvent): boolean {
  return isSubmitKey(event) && (hasKeyboard() || event.ctrlKey || event.metaKey);
}
