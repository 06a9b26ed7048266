const KIB = 1024;
const MIN_WINDOW_BYTES = 64 * KIB;
const FIRST_WINDOW_BYTES = 256 * KIB;
/** With a parting screen on top, this stays under the bound that the API's relay depends on. */
const MAX_WINDOW_BYTES = 512 * KIB;
/** How much longer than the quickest round trip bytes may take. It is about what Ctrl-C then lags by. */
const QUEUEING_LIMIT_MS = 100;

/** How many bytes one viewer may have unacknowledged: more on a long link, fewer for a slow reader. */
export class AckWindow {
  size: number = FIRST_WINDOW_BYTES;
  #sent = 0;
  #acknowledged = 0;
  #quickestMs = Number.POSITIVE_INFINITY;
  #wasFull = false;
  /** One position in the stream is timed at a time. */
  #probe: { position: number; at: number } | undefined;

  get inFlight(): number {
    return this.#sent - this.#acknowledged;
  }

  get room(): number {
    return Math.max(0, this.size - this.inFlight);
  }

  sent(bytes: number, now: number): void {
    this.#sent += bytes;
    this.#probe ??= { position: this.#sent, at: now };
    if (this.room === 0) this.#wasFull = true;
  }

  acknowledge(total: number, now: number): void {
    this.#acknowledged = Math.min(this.#sent, Math.max(this.#acknowledged, total));
    if (!this.#probe || this.#acknowledged < this.#probe.position) return;
    const tookMs = now - this.#probe.at;
    this.#quickestMs = Math.min(this.#quickestMs, tookMs);
    if (this.#wasFull) {
      const factor = tookMs > this.#quickestMs + QUEUEING_LIMIT_MS ? 0.5 : 1.5;
      this.size = Math.min(MAX_WINDOW_BYTES, Math.max(MIN_WINDOW_BYTES, Math.round(this.size * factor)));
    }
    this.#wasFull = false;
    this.#probe = undefined;
  }
}
