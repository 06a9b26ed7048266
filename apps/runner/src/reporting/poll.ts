/** A session whose host has had no news for this long is looked at only every `QUIET_POLL_MS`. */
const QUIET_AFTER_MS = 5000;
const QUIET_POLL_MS = 5000;

/** Times the looks at one session, for the changes that its host cannot announce. */
export class Poll {
  readonly #busyMs: number;
  readonly #look: () => void;
  #newsAt = performance.now();
  #quiet = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(busyMs: number, look: () => void) {
    this.#busyMs = busyMs;
    this.#look = look;
    this.#schedule();
  }

  heardNews(): void {
    this.#newsAt = performance.now();
    if (this.#quiet && this.#timer) this.#schedule();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #schedule(): void {
    const now = performance.now();
    this.#quiet = now - this.#newsAt >= QUIET_AFTER_MS;
    // Quiet sessions all fall due together, since waking costs more than looking. A timer may fire a little early.
    const quietMs = (Math.round(now / QUIET_POLL_MS) + 1) * QUIET_POLL_MS - now;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#fire(), this.#quiet ? quietMs : this.#busyMs);
  }

  #fire(): void {
    this.#schedule();
    this.#look();
  }
}
