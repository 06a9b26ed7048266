/** Remembers slow answers for a while, and lets callers share one that is on its way. It remembers no failure. */
export class RecentResults<Value> {
  readonly #keepMs: number;
  readonly #results = new Map<string, { result: Promise<Value>; until: number }>();

  constructor(keepMs: number) {
    this.#keepMs = keepMs;
  }

  get(key: string, work: () => Promise<Value>): Promise<Value> {
    const now = performance.now();
    for (const [each, { until }] of this.#results) if (until <= now) this.#results.delete(each);
    const known = this.#results.get(key);
    if (known) return known.result;
    const result = work();
    this.#results.set(key, { result, until: now + this.#keepMs });
    result.catch(() => this.#results.delete(key));
    return result;
  }
}
