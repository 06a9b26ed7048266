import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';

/** A hook may run a whole test suite. */
export const WRITE_LIMIT_MS = 10 * 60 * 1000;
/** Within the server's deadline, which is within a browser's. */
const ANSWER_WITHIN_MS = 40_000;
const LATE = Symbol('late');

/** Commits and pushes, one at a time in each checkout. A slow one goes on, and asking again joins it. */
export class Writes {
  readonly #lastIn = new Map<string, Promise<unknown>>();
  readonly #underWay = new Map<string, Promise<unknown>>();

  async run<Value>(checkout: string, key: string, write: () => Promise<Value>): Promise<Value> {
    const work = (this.#underWay.get(key) as Promise<Value> | undefined) ?? this.#start(checkout, key, write);
    const outcome = await Promise.race([work, sleep(ANSWER_WITHIN_MS, LATE, { ref: false })]);
    if (outcome !== LATE) return outcome as Value;
    throw new Failure('busy', 'Git is still at it, perhaps in a hook. Try again to wait for it; it is not done twice.');
  }

  #start<Value>(checkout: string, key: string, write: () => Promise<Value>): Promise<Value> {
    const work = (this.#lastIn.get(checkout) ?? Promise.resolve()).then(write);
    const settled = Promise.allSettled([work]).then(() => {
      this.#underWay.delete(key);
      if (this.#lastIn.get(checkout) === settled) this.#lastIn.delete(checkout);
    });
    this.#underWay.set(key, work);
    this.#lastIn.set(checkout, settled);
    return work;
  }
}
