import type { MessageOrigin } from '@farhand/protocol';

/**
 * Up to three lines and 400 characters, which is at most 800 UTF-16 units. Claude Code tells the model
 * that a larger paste may not be the user's own words.
 */
const PIECE = /(?:[^\n]{0,132}\n){1,2}[^\n]{0,132}|[^\n]{1,400}/gu;

export function isCommand(text: string): boolean {
  return /^[!/]/.test(text);
}

export function toPastes(text: string, origin: MessageOrigin): string[] {
  // A space before `!` or `/` makes it text. One after a last backslash lets Enter submit.
  const before = origin === 'tool' && isCommand(text) ? ' ' : '';
  const after = text.endsWith('\\') ? ' ' : '';
  return `${before}${text}${after}`.match(PIECE) ?? [];
}
