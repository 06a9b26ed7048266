import { FairQueue } from '@farhand/db';

/** A job is only a wake-up: it names a row, and the sweep makes it again if it is lost. */
export interface JobTarget {
  orgId: string;
  id: string;
}

/**
 * Shares a node's slots for one kind of job among orgs. A job that finds no slot ends at once, so that it holds no
 * worker, and is woken again in its org's turn. If this node dies first, it is lost like any other wake-up.
 */
export class JobSlots {
  readonly #slots: FairQueue;
  readonly #wake: (target: JobTarget) => Promise<void>;
  /** The ids that wait in each org. The org whose turn is next comes first. */
  readonly #waiting = new Map<string, Set<string>>();

  /** `wake` must not reject. */
  constructor(slots: number, wake: (target: JobTarget) => Promise<void>) {
    this.#slots = new FairQueue(slots);
    this.#wake = wake;
  }

  isWaiting({ orgId, id }: JobTarget): boolean {
    return this.#waiting.get(orgId)?.has(id) ?? false;
  }

  async run(target: JobTarget, work: (target: JobTarget) => Promise<void>): Promise<void> {
    const { orgId, id } = target;
    const release = this.#slots.tryTake(orgId);
    if (!release) return void this.#waiting.set(orgId, (this.#waiting.get(orgId) ?? new Set<string>()).add(id));
    try {
      await work(target);
    } finally {
      release();
      // Before this job ends, so that a repeat of it queues behind the one that has waited.
      await this.wakeNext();
    }
  }

  async wakeNext(): Promise<void> {
    for (const [orgId, ids] of this.#waiting) {
      const [id] = ids;
      if (id === undefined || !this.#slots.hasSlotFor(orgId)) continue;
      ids.delete(id);
      this.#waiting.delete(orgId);
      if (ids.size > 0) this.#waiting.set(orgId, ids);
      return this.#wake({ orgId, id });
    }
  }
}
