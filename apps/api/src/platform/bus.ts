import { EventEmitter } from 'node:events';

/** Wake-ups, which carry no data: whoever is woken reads Postgres. A topic is a timeline's id. */
export class Bus {
  readonly #emitter: EventEmitter = new EventEmitter().setMaxListeners(0);

  wake(topic: string): void {
    this.#emitter.emit(topic);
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
      signal.removeEventListener('abort', listener);
    }
  }
}
