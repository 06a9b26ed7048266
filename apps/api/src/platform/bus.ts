import { EventEmitter } from 'node:events';
import { MAX_PAGE_BYTES, mostBytes, type TimelineEvent } from '@farhand/protocol';

/**
 * Wake-ups. A topic is a timeline's id. Whoever is woken reads Postgres, unless the wake-up is from this node and
 * carries exactly the events that they need next.
 */
export class Bus {
  readonly #emitter: EventEmitter = new EventEmitter().setMaxListeners(0);
  readonly #watches = new Set<() => void>();
  /** Passes a wake-up to the other nodes. */
  otherNodes: ((topic: string) => void) | undefined;

  wake(topic: string, appended?: TimelineEvent[]): void {
    // A watcher that is stuck would keep them in memory, so a large batch is left to be read in pages.
    const isPassedOn = this.#emitter.listenerCount(topic) > 0 && mostBytes(appended) <= MAX_PAGE_BYTES;
    this.#emitter.emit(topic, isPassedOn ? appended : undefined);
    this.otherNodes?.(topic);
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
   * It yields a wake-up's events only if no other came since the last yield, so it holds one batch at most.
   */
  async *watch(topic: string, intervalMs: number, signal: AbortSignal): AsyncGenerator<TimelineEvent[] | undefined> {
    let wake: (() => void) | undefined;
    let wakeUps = 0;
    let fresh: TimelineEvent[] | undefined;
    const listener = (appended?: unknown): void => {
      fresh = ++wakeUps === 1 && Array.isArray(appended) ? appended : undefined;
      wake?.();
    };
    const unsubscribe = this.subscribe(topic, listener);
    this.#watches.add(listener);
    signal.addEventListener('abort', listener);
    const timer = setInterval(listener, intervalMs);
    try {
      while (!signal.aborted) {
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        wakeUps = 0;
        yield fresh;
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
