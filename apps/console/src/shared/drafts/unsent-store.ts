import type { Me } from '@farhand/protocol';
import type { TimelineOwner } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { readSaved, save, savedKeys, watchSaved } from '../../lib/storage.ts';
import { Store } from '../../lib/store.ts';

const PREFIX = 'unsent:';

/** Something that a person wrote and has not sent. It outlasts its tab, and every tab shows the same. */
export class UnsentStore<Value> extends Store<Value> {
  readonly #key: string;
  readonly #empty: Value;

  constructor(key: string, empty: Value) {
    super(readSaved('localStorage', key, empty));
    this.#key = key;
    this.#empty = empty;
    watchSaved(key, () => super.set(readSaved('localStorage', key, empty)));
  }

  override set(value: Value): void {
    save('localStorage', this.#key, JSON.stringify(value) === JSON.stringify(this.#empty) ? null : value);
    super.set(value);
  }

  clear(): void {
    this.set(this.#empty);
  }
}

const stores = new Map<string, UnsentStore<unknown>>();

/** Moves a value that is stored under the bare name, with no person or org in its key, into the store. */
function migrateBareKey(name: string, store: UnsentStore<unknown>): void {
  for (const area of ['localStorage', 'sessionStorage'] as const) {
    const kept = readSaved<unknown>(area, name, null);
    if (kept === null) continue;
    store.set(kept);
    save(area, name, null);
  }
}

/** The part of a store's name that says which session or chat it is for. */
export const storageName = ({ kind, id }: TimelineOwner): string => `${kind}/${id}`;

/** The one store of that name for the signed-in person in this page's org. */
export function unsentStore<Value>(name: string, empty: Value): UnsentStore<Value> {
  const me = queryClient.getQueryData<Me | null>(['me']);
  const key = `${PREFIX}${me?.user.id}:${me?.org.id}:${name}`;
  if (!stores.has(key)) {
    const store = new UnsentStore<unknown>(key, empty);
    migrateBareKey(name, store);
    stores.set(key, store);
  }
  return stores.get(key) as UnsentStore<Value>;
}

/** Forgets what was written for the session or ask with this id, or with no id all that this browser holds. */
export function forgetUnsent(id = ''): void {
  for (const [key, store] of stores) if (key.includes(id)) store.clear();
  for (const key of savedKeys()) if (key.startsWith(PREFIX) && key.includes(id)) save('localStorage', key, null);
}
