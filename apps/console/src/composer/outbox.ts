import { newId } from '../api/new-id.ts';
import { request } from '../api/request.ts';
import { Store } from '../api/store.ts';
import { readSaved, save } from '../ui/saved.ts';

/** `problem` is set once sending has stopped, and says why. */
export type Outgoing = { id: string; text: string; problem?: string };

const INTERRUPTED = 'The page was reloaded before the server answered.';

/**
 * Holds messages until the server has them, and posts them one at a time, in order. A retry keeps
 * its id, so the server takes it once. Only a person retries: a command should not arrive stale.
 */
export class Outbox extends Store<Outgoing[]> {
  readonly #path: string;
  #posting = false;

  constructor(path: string) {
    const kept = readSaved<Outgoing[]>('sessionStorage', `outbox:${path}`, []);
    super(kept.map((message) => ({ problem: INTERRUPTED, ...message })));
    this.#path = path;
    this.subscribe(() => save('sessionStorage', `outbox:${path}`, this.get().length > 0 ? this.get() : null));
  }

  send(text: string): void {
    this.set([...this.get(), { id: newId(), text }]);
    void this.#post();
  }

  retry(id: string): void {
    this.set(this.get().map((message) => (message.id === id ? { id, text: message.text } : message)));
    void this.#post();
  }

  remove(id: string): void {
    this.set(this.get().filter((message) => message.id !== id));
  }

  async #post(): Promise<void> {
    const next = this.get().find((message) => !message.problem);
    if (!next || this.#posting) return;
    this.#posting = true;
    try {
      await request('POST', `${this.#path}/messages`, { body: next });
      this.remove(next.id);
    } catch (error) {
      // Those behind it stop too, since they may depend on it.
      this.set(this.get().map((message) => ({ problem: (error as Error).message, ...message })));
    }
    this.#posting = false;
    await this.#post();
  }
}

const outboxes = new Map<string, Outbox>();

/** One for each session or chat, so that sending goes on when the person moves to another page. */
export function outboxFor(path: string): Outbox {
  const outbox = outboxes.get(path) ?? new Outbox(path);
  outboxes.set(path, outbox);
  return outbox;
}
