const KIB = 1024;
const MIN_WINDOW_BYTES = 16 * KIB;
const FIRST_WINDOW_BYTES = 256 * KIB;
/** With the last screen added at exit, this stays under the bound that the API's relay depends on. */
const MAX_WINDOW_BYTES = 512 * KIB;
/**
 * Bytes may queue for as long as the quickest round trip, within these limits, since a long link also varies more.
 * It is about what Ctrl-C then lags by.
 */
const QUEUEING_MS = { least: 15, most: 100 };

/** How many bytes one viewer may have unacknowledged: more on a long link, fewer for a slow reader. */
export class AckWindow {
  size: number = FIRST_WINDOW_BYTES;
  #sent = 0;
  #acknowledged = 0;
  #quickestMs = Number.POSITIVE_INFINITY;
  #wasFull = false;
  /** One position in the stream is timed at a time. With few bytes `queued`, a delay is not the window's fault. */
  #probe: { position: number; at: number; queued: number } | undefined;

  get inFlight(): number {
    return this.#sent - this.#acknowledged;
  }

  get room(): number {
    return Math.max(0, this.size - this.inFlight);
  }

  sent(bytes: number, now: number): void {
    this.#sent += bytes;
    this.#probe ??= { position: this.#sent, at: now, queued: this.inFlight };
    if (this.room === 0) this.#wasFull = true;
  }

  acknowledge(total: number, now: number): void {
    this.#acknowledged = Math.min(this.#sent, Math.max(this.#acknowledged, total));
    if (!this.#probe || this.#acknowledged < this.#probe.position) return;
    const tookMs = now - this.#probe.at;
    this.#quickestMs = Math.min(this.#quickestMs, tookMs);
    const allowedMs = Math.min(QUEUEING_MS.most, Math.max(QUEUEING_MS.least, this.#quickestMs));
    if (tookMs <= this.#quickestMs + allowedMs) {
      if (this.#wasFull) this.size = Math.min(MAX_WINDOW_BYTES, Math.round(this.size * 1.5));
    } else if (this.#wasFull || this.#probe.queued >= MIN_WINDOW_BYTES) {
      this.size = Math.max(MIN_WINDOW_BYTES, Math.round(this.size / 2));
    }
    this.#wasFull = false;
    this.#probe = undefined;
  }
}
