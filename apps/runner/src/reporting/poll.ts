/** A session whose host has reported no change for this long is polled only every `QUIET_POLL_MS`. */
const QUIET_AFTER_MS = 5000;
const QUIET_POLL_MS = 5000;

/** Polls one session, for the changes that its host cannot announce. */
export class Poll {
  readonly #busyMs: number;
  readonly #look: () => void;
  #activeAt = performance.now();
  #quiet = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(busyMs: number, look: () => void) {
    this.#busyMs = busyMs;
    this.#look = look;
    this.#schedule();
  }

  noteActivity(): void {
    this.#activeAt = performance.now();
    if (this.#quiet && this.#timer) this.#schedule();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #schedule(): void {
    const now = performance.now();
    this.#quiet = now - this.#activeAt >= QUIET_AFTER_MS;
    // Quiet sessions are polled together, since each wake-up costs more than a poll. A timer may fire early.
    const quietMs = (Math.round(now / QUIET_POLL_MS) + 1) * QUIET_POLL_MS - now;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#fire(), this.#quiet ? quietMs : this.#busyMs);
  }

  #fire(): void {
    this.#schedule();
    this.#look();
  }
}
