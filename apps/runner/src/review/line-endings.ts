import type { ChangedFile } from '@farhand/protocol';

/** Lines that are compared in one block of changes. A longer block is judged by its start. */
const MAX_KEPT_LINES = 10_000;

/** Reads one file's patch a line at a time, and finds lines that differ only in how they end. */
export class LineEndings {
  readonly #removed = new Set<string>();
  readonly #changed = { lf: 0, crlf: 0 };

  take(line: string): void {
    const text = line.slice(1);
    if (line.startsWith('-')) {
      if (this.#removed.size < MAX_KEPT_LINES) this.#removed.add(text);
    } else if (!line.startsWith('+')) {
      if (!line.startsWith('\\')) this.#removed.clear();
    } else if (!this.#removed.has(text)) {
      if (this.#removed.has(`${text}\r`)) this.#changed.lf++;
      else if (text.endsWith('\r') && this.#removed.has(text.slice(0, -1))) this.#changed.crlf++;
    }
  }

  changedTo(): ChangedFile['lineEndings'] {
    const { lf, crlf } = this.#changed;
    return lf + crlf === 0 ? undefined : lf > crlf ? 'lf' : 'crlf';
  }
}
