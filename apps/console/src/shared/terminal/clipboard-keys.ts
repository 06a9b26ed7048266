import type { Terminal } from '@xterm/xterm';

/**
 * Whether this key copies or pastes, and so is not for the program. Ctrl-C copies only while text is selected. On a Mac
 * those keys are Command's, which xterm leaves to the browser.
 */
export function takeClipboardKey(xterm: Terminal, event: KeyboardEvent): boolean {
  if (!event.ctrlKey || event.altKey || event.metaKey || /Mac|iP/.test(navigator.platform)) return false;
  // In a layout with no Latin letters, the key's place says which it is.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace(/^Key/, '').toLowerCase();
  if (letter === 'v') return true;
  if (letter !== 'c' || !(event.shiftKey || xterm.hasSelection())) return false;
  event.preventDefault();
  if (event.type !== 'keydown') return true;
  // The newer clipboard API is absent over plain http, as on a home network.
  document.execCommand('copy');
  xterm.clearSelection();
  return true;
}
