import { setTimeout as sleep } from 'node:timers/promises';
import type { JournalBody } from './contract.ts';
import { appendJournal, journalSize } from './journal.ts';

const RETRY_MS = 250;
/** Past this the oldest waiting hook call is dropped. Outcomes never are, and no message starts meanwhile. */
const MAX_WAITING_ENTRIES = 1000;
/** How long a host whose program has gone waits for a full disk to clear. */
const DRAIN_DEADLINE_MS = 60 * 60 * 1000;

/** A host's journal, or another file of its entries. What has already happened waits in memory, in order, while the disk is full. */
export class JournalWriter<Body extends { type: string } = JournalBody> {
  /** How long the journal should be, not counting the exit. */
  bytes: number;
  readonly #path: string;
  readonly #onWrite: () => void;
  readonly #waiting: { body: Body; at: number }[] = [];
  #retry: NodeJS.Timeout | undefined;

  constructor(path: string, onWrite: () => void) {
    this.bytes = journalSize(path) ?? 0;
    this.#path = path;
    this.#onWrite = onWrite;
  }

  /** Writes an entry now, or throws. Use it before an action that must be on record first. */
  commit(body: Body): void {
    this.#flush();
    this.bytes += appendJournal(this.#path, body);
    this.#onWrite();
  }

  /** Records something that has already happened. It never throws: on a full disk the entry waits. */
  note(body: Body): void {
    if (this.#waiting.push({ body, at: Date.now() }) > MAX_WAITING_ENTRIES) {
      const oldestHook = this.#waiting.findIndex((entry) => entry.body.type === 'hook');
      if (oldestHook !== -1) this.#waiting.splice(oldestHook, 1);
    }
    this.#tryFlush();
  }

  async drained(): Promise<void> {
    const deadline = performance.now() + DRAIN_DEADLINE_MS;
    while (this.#waiting.length > 0 && performance.now() < deadline) await sleep(RETRY_MS);
  }

  #tryFlush(): void {
    clearTimeout(this.#retry);
    try {
      this.#flush();
      this.#retry = undefined;
    } catch (error) {
      if (!this.#retry) console.error('Cannot write the journal yet.', error);
      this.#retry = setTimeout(() => this.#tryFlush(), RETRY_MS);
    }
  }

  #flush(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const written = appendJournal(this.#path, next.body, next.at);
      if (next.body.type !== 'exit') this.bytes += written;
      this.#waiting.shift();
      this.#onWrite();
    }
  }
}
