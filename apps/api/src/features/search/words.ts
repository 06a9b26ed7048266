/**
 * Postgres's own parser takes a path for one word, so `app.ts` would not find `/home/me/src/app.ts`. Here a word starts
 * wherever a part of a name does, and runs on through `._/-`. A search then asks for words that begin with its term.
 */

/** Scripts written without spaces, where each character is a word. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const LETTER = String.raw`[[\p{L}\p{N}\p{M}]--${UNSPACED}]`;
/** After anything but a letter, and at the humps of `ensureSession` and `HTTPServer`. */
const START = String.raw`(?:(?<!${LETTER})|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}))`;
/** Longer terms are checked against the event's text, so this trades only the index's size against false candidates. */
const WORD_CHARACTERS = 24;
const WORD = String.raw`(?=(${UNSPACED}))|${START}(?=(${LETTER}(?:[${LETTER}._\/\-]{0,${WORD_CHARACTERS - 2}}${LETTER})?))`;
const EVERY_WORD = new RegExp(WORD, 'gv');
const WORD_HERE = new RegExp(WORD, 'vy');

/** Each once, in lower case. They hold nothing that a tsvector or a tsquery would take for syntax. */
export function wordsOf(text: string): string[] {
  const words = new Set<string>();
  for (const match of text.matchAll(EVERY_WORD)) words.add((match[1] ?? match[2] ?? '').toLowerCase());
  // Lower case has two sigmas, and which one it picks depends on where a word is cut.
  return [...words].map((word) => word.replaceAll('ς', 'σ'));
}

export function startsWord(text: string, index: number): boolean {
  WORD_HERE.lastIndex = index;
  return WORD_HERE.test(text);
}
