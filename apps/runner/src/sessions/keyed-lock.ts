import pLimit, { type LimitFunction } from 'p-limit';

/** Runs work one piece at a time for each key, in the order of the calls. */
export class KeyedLock {
  readonly #locks = new Map<string, LimitFunction>();

  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const lock = this.#locks.get(key) ?? pLimit(1);
    this.#locks.set(key, lock);
    return lock(work).finally(() => {
      if (lock.activeCount + lock.pendingCount === 0 && this.#locks.get(key) === lock) this.#locks.delete(key);
    });
  }
}
