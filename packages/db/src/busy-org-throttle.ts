import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** Counts of transactions are halved this often. */
const HALF_LIFE_MS = 1000;
/** With a smaller count, an org is only having a busy moment. */
const BUSY_COUNT = 60;
/** The thread rests twice as long as it works, which keeps other orgs' waits short. */
const REST_PER_WORK = 2;
/** So the busiest org still starts about 100 transactions a second on a node that never rests. */
const MAX_REST_MS = 10;

/**
 * Sharing connections is not enough, since one thread does all that follows from a query. While other orgs are at
 * work, an org that starts most of a node's transactions starts them one by one, with a rest between.
 */
export class BusyOrgThrottle {
  readonly #counts = new Map<string, number>();
  /** Resolves when the org may start its next one. */
  readonly #rests = new Map<string, Promise<void>>();
  #total = 0;
  #halvedAt = performance.now();
  #loop = performance.eventLoopUtilization();
  #owedMs = 0;

  /** Counts a transaction, and gives what it must wait for, if anything. */
  start(orgId: string): Promise<void> | undefined {
    this.#forget();
    const count = (this.#counts.get(orgId) ?? 0) + 1;
    this.#counts.set(orgId, count);
    this.#total++;
    if (count < BUSY_COUNT || this.#counts.size === 1 || count <= this.#total / 2) return undefined;

    const before = this.#rests.get(orgId);
    const rest = Promise.resolve(before).then(async () => {
      await this.#rest();
      if (this.#rests.get(orgId) === rest) this.#rests.delete(orgId);
    });
    this.#rests.set(orgId, rest);
    return before;
  }

  async #rest(): Promise<void> {
    const endsAt = performance.now() + MAX_REST_MS;
    do await sleep(1);
    while (this.#owesRest() && performance.now() < endsAt);
  }

  #owesRest(): boolean {
    const [before, now] = [this.#loop, performance.eventLoopUtilization()];
    const owedMs = this.#owedMs + REST_PER_WORK * (now.active - before.active) - (now.idle - before.idle);
    [this.#loop, this.#owedMs] = [now, Math.min(Math.max(owedMs, 0), 2 * MAX_REST_MS)];
    return this.#owedMs > 0;
  }

  #forget(): void {
    const halvings = Math.floor((performance.now() - this.#halvedAt) / HALF_LIFE_MS);
    if (halvings === 0) return;
    this.#halvedAt += halvings * HALF_LIFE_MS;
    this.#total = 0;
    for (const [orgId, count] of this.#counts) {
      const left = Math.floor(count / 2 ** halvings);
      this.#total += left;
      if (left > 0) this.#counts.set(orgId, left);
      else this.#counts.delete(orgId);
    }
  }
}
