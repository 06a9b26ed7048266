export const BACKSPACE = '\x7f';
/** Stands for Enter, an arrow, or anything else after which the program may do as it likes. */
export const UNKNOWN = '';

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's keys are made of them
const KEY = /\x1b(?:\[[0-?]*[ -/]*[@-~]|O?.)?|./gsu;
/** Latin, Greek and Cyrillic, without combining marks. */
const NARROW = /[ -~\u00a1-\u00ac\u00ae-\u02ff\u0370-\u0482\u048a-\u052f]/;
/** Kana, Chinese characters, Hangul, and their punctuation. */
const WIDE = /[\u3000-\u3029\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]/;

/** Each character, `BACKSPACE` or `UNKNOWN` in some input. A phone's keyboard or an IME sends whole words. */
export function splitKeys(input: string): string[] {
  return (input.match(KEY) ?? []).map((key) => (key !== BACKSPACE && /^\p{Cc}/u.test(key) ? UNKNOWN : key));
}

/** The cells that a character takes. Undefined where programs and terminals may disagree, as they do about emoji. */
export function widthOf(character: string): number | undefined {
  if (NARROW.test(character)) return 1;
  return WIDE.test(character) ? 2 : undefined;
}
