/** Work that never overlaps itself. Calls that come during a run share the one run that follows it. */
export class Chore {
  readonly #work: () => Promise<void>;
  #running: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(work: () => Promise<void>) {
    this.#work = work;
  }

  /** Settles with a run that began after this call. */
  run(): Promise<void> {
    if (this.#next) return this.#next;
    const next = this.#running.then(() => {
      this.#next = undefined;
      return this.#work();
    });
    this.#next = next;
    this.#running = Promise.allSettled([next]);
    return next;
  }
}
