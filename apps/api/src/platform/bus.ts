import { EventEmitter } from 'node:events';

/** Wake-ups, which carry no data: whoever is woken reads Postgres. A topic is a timeline's id. */
export class Bus {
  readonly #emitter: EventEmitter = new EventEmitter().setMaxListeners(0);
  readonly #watches = new Set<() => void>();
  /** Passes a wake-up to the other nodes. */
  elsewhere: ((topic: string) => void) | undefined;

  wake(topic: string): void {
    this.wakeHere(topic);
    this.elsewhere?.(topic);
  }

  wakeHere(topic: string): void {
    this.#emitter.emit(topic);
  }

  /** For when wake-ups may have been lost. A watch only reads again, so one too many does no harm. */
  wakeWatches(): void {
    for (const wake of this.#watches) wake();
  }

  /** Returns what unsubscribes. */
  subscribe(topic: string, listener: () => void): () => void {
    this.#emitter.on(topic, listener);
    return () => this.#emitter.off(topic, listener);
  }

  /**
   * Yields at once, then after each wake-up and every `intervalMs`, until `signal` aborts. A
   * wake-up that comes while the caller is busy is kept, so that none is missed between read and wait.
   */
  async *watch(topic: string, intervalMs: number, signal: AbortSignal): AsyncGenerator<void> {
    let wake: (() => void) | undefined;
    const listener = (): void => wake?.();
    const unsubscribe = this.subscribe(topic, listener);
    this.#watches.add(listener);
    signal.addEventListener('abort', listener);
    const timer = setInterval(listener, intervalMs);
    try {
      while (!signal.aborted) {
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        yield;
        await woken;
      }
    } finally {
      clearInterval(timer);
      unsubscribe();
      this.#watches.delete(listener);
      signal.removeEventListener('abort', listener);
    }
  }
}
