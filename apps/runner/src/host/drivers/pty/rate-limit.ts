const MIB = 1024 * 1024;
/** More than a viewer's scrollback holds. */
const BURST_BYTES = 2 * MIB;
/** A screenful every few milliseconds. Past this, relaying it all would only slow the other sessions. */
const BYTES_PER_MS = MIB / 1000;
/** More than a terminal buffers, so that the answer to a key gets through behind it. */
const ANSWER_BYTES = MIB / 4;

/** A token bucket for the output that is relayed to one viewer. It lets a burst through, but not a lasting flood. */
export class OutputRateLimit {
  #bytes = BURST_BYTES;
  #at = 0;

  makeRoomForAnswer(): void {
    this.#bytes = Math.max(this.#bytes, ANSWER_BYTES);
  }

  /** False, with nothing spent, if there is not that much left. */
  spend(bytes: number, now: number): boolean {
    this.#bytes = Math.min(BURST_BYTES, this.#bytes + (now - this.#at) * BYTES_PER_MS);
    this.#at = now;
    if (bytes > this.#bytes) return false;
    this.#bytes -= bytes;
    return true;
  }
}
