import { Store } from '../../lib/store.ts';
import { type UnsentStore, unsentStore } from '../drafts/unsent-store.ts';

/** `problem` is set once sending has stopped, and says why. */
export type OutgoingItem = { id: string; problem?: string };

/** Items on their way to the server. They are saved for every tab, and each is sent by only one. */
export class Outgoing<Item extends OutgoingItem> extends Store<Item[]> {
  readonly #saved: UnsentStore<Item[]>;
  readonly #sending = new Map<string, AbortController>();

  /** `whyNotSent` gives the problem of an item that this tab is not sending: its own tab may have closed. */
  constructor(saved: UnsentStore<Item[]>, whyNotSent: (item: Item) => string | undefined) {
    super([]);
    this.#saved = saved;
    const publish = (): void =>
      this.set(saved.get().map((item) => (this.#sending.has(item.id) ? item : { problem: whyNotSent(item), ...item })));
    saved.subscribe(publish);
    publish();
  }

  remove(id: string): void {
    this.#sending.get(id)?.abort();
    this.#sending.delete(id);
    this.#saved.set(this.#saved.get().filter((item) => item.id !== id));
  }

  /** Adds the item, or replaces the one with its id. The signal aborts if it is removed. */
  protected start(item: Item): AbortSignal {
    const sending = new AbortController();
    this.#sending.set(item.id, sending);
    const items = this.#saved.get();
    const index = items.findIndex(({ id }) => id === item.id);
    this.#saved.set(index < 0 ? [...items, item] : items.with(index, item));
    return sending.signal;
  }

  protected finish(id: string, outcome: Partial<Item>): void {
    this.#sending.delete(id);
    this.#saved.set(this.#saved.get().map((item) => (item.id === id ? { ...item, ...outcome } : item)));
  }
}

const lists = new Map<object, unknown>();

/** The one list with that name, so that sending goes on when the person moves to another page. */
export function outgoingList<Item, List>(name: string, create: (saved: UnsentStore<Item[]>) => List): List {
  const saved = unsentStore<Item[]>(name, []);
  if (!lists.has(saved)) lists.set(saved, create(saved));
  return lists.get(saved) as List;
}
