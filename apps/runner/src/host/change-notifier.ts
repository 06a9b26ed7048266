/** Changes this close together make one notification. */
const GATHER_MS = 25;
/** After each notification the daemon reads the whole screen, so endless output, such as a spinner, is rate limited. */
const TERMINAL_INTERVAL_MS = 150;

/** Tells the daemon that a session has changed, but not too often. */
export class ChangeNotifier {
  readonly #wake: () => void;
  #notifiedAt = Number.NEGATIVE_INFINITY;
  #due: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  /** Something was journaled, or waits for the server. */
  journalChanged(): void {
    this.#notifyWithin(GATHER_MS);
  }

  /** There was output, or a key. */
  terminalChanged(): void {
    if (!this.#due)
      this.#notifyWithin(Math.max(GATHER_MS, this.#notifiedAt + TERMINAL_INTERVAL_MS - performance.now()));
  }

  notifyNow(): void {
    clearTimeout(this.#due?.timer);
    this.#due = undefined;
    this.#notifiedAt = performance.now();
    this.#wake();
  }

  #notifyWithin(ms: number): void {
    const at = performance.now() + ms;
    if (this.#due && this.#due.at <= at) return;
    clearTimeout(this.#due?.timer);
    this.#due = { at, timer: setTimeout(() => this.notifyNow(), ms) };
  }
}
