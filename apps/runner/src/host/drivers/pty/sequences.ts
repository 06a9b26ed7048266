/** An unfinished string sequence longer than this, such as an image, is passed on in parts. */
const MAX_HELD_LENGTH = 1024 * 1024;

const ESC = '\\x1b';
const BEL = '\\x07';
/** Controls that a terminal carries out in the middle of a sequence without ending it. */
const INLINE = '\\x00-\\x17\\x19\\x1c-\\x1f\\x7f';
const BODY = `[^${ESC}\\x18\\x1a\\x9c`;
const UNFINISHED = new RegExp(`^${ESC}(?:[${INLINE} -/]*|\\[[${INLINE} -?]*|\\]${BODY}${BEL}]*|[PX^_]${BODY}]*)$`);

const QUERY = new RegExp(
  [
    `${ESC}\\[(?:[>=]?0?c|\\??\\d+n|\\??\\d+\\$p|>0?q|\\?u|(?:1[1345689]|2[01])(?:;\\d+)?t)`,
    `${ESC}P[$+]q[^${ESC}]*${ESC}\\\\`,
    `${ESC}\\](?:4|1[0-2]|52);(?:[\\w?]*;)*\\?(?:${BEL}|${ESC}\\\\)`,
  ].join('|'),
  'g',
);

/** Where the escape sequence that `text` ends in the middle of begins, or else its length. */
function unfinishedAt(text: string): number {
  const last = text.lastIndexOf('\x1b');
  if (last === -1 || !UNFINISHED.test(text.slice(last))) return text.length;
  if (last === 0 || last < text.length - 1) return last;
  // A final ESC may be the first half of the terminator of a string before it.
  const before = text.lastIndexOf('\x1b', last - 1);
  return before !== -1 && UNFINISHED.test(text.slice(before, last)) ? before : last;
}

/** Regroups output so that each piece ends between sequences, where a snapshot may be cut. */
export class WholeSequences {
  #held = '';

  take(output: string): string {
    const text = this.#held + output;
    const cut = unfinishedAt(text);
    this.#held = text.length - cut > MAX_HELD_LENGTH ? '' : text.slice(cut);
    return text.slice(0, text.length - this.#held.length);
  }
}

/** The host answers the program's questions. A viewer never sees one, so it cannot answer it too. */
export function withoutQueries(output: string): string {
  return output.replace(QUERY, '');
}
