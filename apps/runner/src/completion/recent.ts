/** A result is kept for this many times as long as it took, so a small folder is always fresh and a large one quick. */
const KEEP_FACTOR = 30;
const MAX_KEEP_MS = 30_000;

/** Results that the next few keystrokes share. */
export class Recent<Value> {
  readonly #results = new Map<string, Promise<Value>>();

  get(key: string, make: () => Promise<Value>): Promise<Value> {
    const known = this.#results.get(key);
    if (known) return known;
    const startedAt = performance.now();
    const result = make();
    this.#results.set(key, result);
    const forget = (): boolean => this.#results.delete(key);
    const keepMs = (): number => Math.min(MAX_KEEP_MS, KEEP_FACTOR * (performance.now() - startedAt));
    result.then(() => setTimeout(forget, keepMs()).unref(), forget);
    return result;
  }
}
