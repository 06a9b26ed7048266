const ESC = '\\x1b';
/** Focus and mouse reports come from a viewer's terminal, not from its keys. */
const REPORT = new RegExp(`${ESC}\\[(?:[IO]|<\\d+;\\d+;\\d+[Mm]|M...)`, 'gs');
const KEY = new RegExp(`${ESC}(?:\\[[0-?]*[ -/]*[@-~]|O.|.)|.`, 'gsu');
/** Up, down, tab, Ctrl-P, Ctrl-N, Ctrl-R and Ctrl-Y put text of unknown length on the line. */
const RECALLS = new Set(['\x1b[A', '\x1bOA', '\x1b[B', '\x1bOB', '\t', '\x10', '\x0e', '\x12', '\x19', '\x1b.']);
/** Enter, Ctrl-C, Ctrl-U and Ctrl-Z. */
const ENDS_LINE = new Set(['\r', '\n', '\x03', '\x15', '\x1a']);

/** Follows a person's keys to tell whether they are in the middle of a line. If unsure, it says yes. */
export class Keyboard {
  keyAt = 0;
  #length = 0;
  #pasting = false;

  get halfTyped(): boolean {
    return this.#length > 0;
  }

  /** False if `input` held no key. */
  press(input: string, now: number): boolean {
    const keys = input.replace(REPORT, '').match(KEY);
    if (!keys) return false;
    // Each key moves this on, even within one millisecond, so that a change is always seen.
    this.keyAt = Math.max(now, this.keyAt + 0.001);
    for (const key of keys) this.#follow(key);
    return true;
  }

  /** Keys pressed in a pager or an editor leave nothing on the line once it closes. */
  forgetLine(): void {
    this.#length = 0;
  }

  #follow(key: string): void {
    if (key === '\x1b[200~' || key === '\x1b[201~') this.#pasting = key === '\x1b[200~';
    else if (this.#pasting) this.#length++;
    else if (ENDS_LINE.has(key)) this.#length = 0;
    else if (RECALLS.has(key)) this.#length = Number.POSITIVE_INFINITY;
    else if (key === '\x7f' || key === '\b') this.#length = Math.max(0, this.#length - 1);
    else if (key >= ' ') this.#length++;
  }
}
