import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';

import { KeyedLock } from '../sessions/keyed-lock.ts';

/** Within the server's deadline, which is within a browser's. */
const ANSWER_WITHIN_MS = 40_000;
const LATE = Symbol('late');

/** Commits and pushes, one at a time in each checkout. A slow one goes on, and asking again joins it. */
export class GitWrites {
  readonly #lock = new KeyedLock();
  readonly #underWay = new Map<string, Promise<unknown>>();

  async run<Value>(checkout: string, key: string, write: () => Promise<Value>): Promise<Value> {
    const work = (this.#underWay.get(key) as Promise<Value> | undefined) ?? this.#start(checkout, key, write);
    const outcome = await Promise.race([work, sleep(ANSWER_WITHIN_MS, LATE, { ref: false })]);
    if (outcome !== LATE) return outcome as Value;
    throw new Failure('busy', 'Git is still at it, perhaps in a hook. Try again to wait for it; it is not done twice.');
  }

  #start<Value>(checkout: string, key: string, write: () => Promise<Value>): Promise<Value> {
    const work = this.#lock.run(checkout, write).finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, work);
    return work;
  }
}
