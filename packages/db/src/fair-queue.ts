/** Gives a slot back. Call it once. */
export type Release = () => void;

/**
 * A number of slots, shared among keys such as orgs. A key may take a slot only while it holds fewer than are free,
 * so one holds half at most, a second half of the rest, and so on. Keys that wait take turns.
 */
export class FairQueue {
  readonly #held = new Map<string, number>();
  /** The key whose turn is next comes first. */
  readonly #waiting = new Map<string, Set<(release: Release) => void>>();
  #free: number;

  constructor(slots: number) {
    this.#free = slots;
  }

  get isUnused(): boolean {
    return this.#held.size === 0;
  }

  hasSlotFor(key: string): boolean {
    return (this.#held.get(key) ?? 0) < this.#free;
  }

  /** Undefined if it would have to wait. */
  tryTake(key: string): Release | undefined {
    return this.hasSlotFor(key) ? this.#grant(key) : undefined;
  }

  /** If `signal` aborts while it waits, it leaves the queue and rejects with the signal's reason. */
  async take(key: string, signal?: AbortSignal): Promise<Release> {
    signal?.throwIfAborted();
    return this.tryTake(key) ?? this.#wait(key, signal);
  }

  #wait(key: string, signal: AbortSignal | undefined): Promise<Release> {
    const line = this.#waiting.get(key) ?? new Set();
    this.#waiting.set(key, line);
    return new Promise((resolve, reject) => {
      const admit = (release: Release): void => {
        signal?.removeEventListener('abort', leave);
        resolve(release);
      };
      const leave = (): void => {
        line.delete(admit);
        if (line.size === 0) this.#waiting.delete(key);
        reject(signal?.reason);
      };
      line.add(admit);
      signal?.addEventListener('abort', leave, { once: true });
    });
  }

  #grant(key: string): Release {
    this.#count(key, 1);
    return () => {
      this.#count(key, -1);
      this.#admitWaiting();
    };
  }

  #count(key: string, change: number): void {
    const held = (this.#held.get(key) ?? 0) + change;
    this.#free -= change;
    if (held > 0) this.#held.set(key, held);
    else this.#held.delete(key);
  }

  #admitWaiting(): void {
    for (const [key, line] of this.#waiting) {
      if (this.#free === 0) return;
      const [admit] = line;
      if (!admit || !this.hasSlotFor(key)) continue;
      line.delete(admit);
      this.#waiting.delete(key);
      if (line.size > 0) this.#waiting.set(key, line);
      admit(this.#grant(key));
    }
  }
}
