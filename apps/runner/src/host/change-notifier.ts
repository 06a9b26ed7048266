/** Changes this close together are told as one. */
const GATHER_MS = 25;
/** Each telling costs the daemon and the host a look at the whole screen, and a spinner or a flood never stops. */
const TERMINAL_INTERVAL_MS = 150;

/** Decides when to wake the daemon. */
export class News {
  readonly #wake: () => void;
  #toldAt = Number.NEGATIVE_INFINITY;
  #due: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  /** Something was journaled, or waits for the server. */
  ofRecord(): void {
    this.#tellWithin(GATHER_MS);
  }

  /** There was output, or a key. */
  ofTerminal(): void {
    if (!this.#due) this.#tellWithin(Math.max(GATHER_MS, this.#toldAt + TERMINAL_INTERVAL_MS - performance.now()));
  }

  tell(): void {
    clearTimeout(this.#due?.timer);
    this.#due = undefined;
    this.#toldAt = performance.now();
    this.#wake();
  }

  #tellWithin(ms: number): void {
    const at = performance.now() + ms;
    if (this.#due && this.#due.at <= at) return;
    clearTimeout(this.#due?.timer);
    this.#due = { at, timer: setTimeout(() => this.tell(), ms) };
  }
}
