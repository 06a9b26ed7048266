const KIB = 1024;
/** Both ends count the bytes of all streams alike, and the receiver answers each time that this many have passed. */
const MARK_BYTES = 8 * KIB;
const SMALLEST_WINDOW = 4 * MARK_BYTES;
const FIRST_WINDOW = 64 * KIB;
/** Well under what Redis holds for one subscriber before it drops it. */
const LARGEST_WINDOW = 4096 * KIB;
/** How long streams may make anything else on the connection wait, while nobody types. */
const QUEUE_MS = 50;
/** While someone types, that wait is at most this part of the round trip. */
const QUEUE_PART_WHILE_TYPING = 0.25;
const TYPING_MS = 3000;
const TRIPS_TO_ACCEPT = 8;

/** Finds the marks in a run of frames. */
export class Marks {
  #bytes = 0;

  /** The bytes since the last mark, if a frame of this size makes the next one. Otherwise zero. */
  pass(size: number): number {
    const bytes = this.#bytes + size;
    this.#bytes = bytes < MARK_BYTES ? bytes : 0;
    return bytes - this.#bytes;
  }
}

/**
 * Limits the bytes that all streams together have on their way. What a line cannot carry yet waits in kernels and
 * routers, where no key or beat can pass it. That wait shows as a longer round trip, so the window shrinks with it.
 */
export class SendWindow {
  readonly #now: () => number;
  readonly #marks = new Marks();
  readonly #unanswered: { bytes: number; sentAt: number }[] = [];
  readonly #tripsAtSmallest: number[] = [];
  #size = FIRST_WINDOW;
  #onTheWay = 0;
  #shortestTripMs = Infinity;
  #keyAt = -Infinity;

  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  get isFull(): boolean {
    return this.#onTheWay >= this.#size;
  }

  /** Several frames fit the window, so that it is never all waiting for one answer. */
  get frameBytes(): number {
    return Math.max(MARK_BYTES, Math.floor(this.#size / 8));
  }

  noteKey(): void {
    this.#keyAt = this.#now();
  }

  sent(size: number): void {
    this.#onTheWay += size;
    const bytes = this.#marks.pass(size);
    if (bytes > 0) this.#unanswered.push({ bytes, sentAt: this.#now() });
  }

  arrived(): void {
    const mark = this.#unanswered.shift();
    if (!mark) return;
    const wasInUse = this.#onTheWay >= this.#size / 2;
    this.#onTheWay -= mark.bytes;
    const now = this.#now();
    const tripMs = now - mark.sentAt;
    this.#noteTrip(tripMs);

    const isTyping = now - this.#keyAt < TYPING_MS;
    const queueMs = isTyping ? Math.min(QUEUE_MS, this.#shortestTripMs * QUEUE_PART_WHILE_TYPING) : QUEUE_MS;
    // Over one round trip, this scales the window by the wanted trip over the measured one.
    const change = Math.min(1, (this.#shortestTripMs + queueMs) / Math.max(tripMs, Number.EPSILON) - 1);
    if (change > 0 && !wasInUse) return;
    this.#size = Math.min(LARGEST_WINDOW, Math.max(SMALLEST_WINDOW, this.#size + mark.bytes * change));
  }

  /** A delay that lasts at the smallest window is the line's own, as after a change of network. */
  #noteTrip(tripMs: number): void {
    this.#shortestTripMs = Math.min(this.#shortestTripMs, tripMs);
    if (this.#size > SMALLEST_WINDOW) this.#tripsAtSmallest.length = 0;
    else if (this.#tripsAtSmallest.push(tripMs) === TRIPS_TO_ACCEPT)
      this.#shortestTripMs = Math.min(...this.#tripsAtSmallest.splice(0));
  }
}
