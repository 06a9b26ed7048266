import { splitImagePaths } from '../image-paths.ts';

/**
 * Up to three lines and 400 characters, which is at most 800 UTF-16 units. Claude Code tells the model
 * that a larger paste may not be the user's own words.
 */
const PIECE = /(?:[^\n]{0,132}\n){1,2}[^\n]{0,132}|[^\n]{1,400}/gu;

export function isCommand(text: string): boolean {
  return /^[!/]/.test(text);
}

export function toPastes(text: string): string[] {
  // A space after a last backslash lets Enter submit.
  return ((text.endsWith('\\') ? `${text} ` : text).match(PIECE) ?? []).flatMap(splitImagePaths);
}
