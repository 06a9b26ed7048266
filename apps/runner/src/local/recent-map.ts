/** A map that keeps at least its latest `size` entries and at most twice as many. */
export class RecentMap<Value> {
  readonly #size: number;
  #newer = new Map<string, Value>();
  #older = new Map<string, Value>();

  constructor(size: number) {
    this.#size = size;
  }

  /** Sets a key and gives what it held before. */
  swap(key: string, value: Value): Value | undefined {
    const before = this.#newer.get(key) ?? this.#older.get(key);
    if (this.#newer.size >= this.#size) [this.#older, this.#newer] = [this.#newer, new Map()];
    this.#newer.set(key, value);
    return before;
  }
}
