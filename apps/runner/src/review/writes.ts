import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';

import { KeyedLock } from '../sessions/keyed-lock.ts';

/** Within the server's deadline, which is within a browser's. */
const ANSWER_WITHIN_MS = 40_000;
const LATE = Symbol('late');

const stillBusy = (): Failure =>
  new Failure('busy', 'Git is still at it, perhaps in a hook. Try again to wait for it; it is not done twice.');

/** Commits and pushes, one at a time in each checkout. A slow one goes on, and asking again joins it. */
export class GitWrites {
  readonly #lock = new KeyedLock();
  readonly #underWay = new Map<string, Promise<unknown>>();

  /** Starts `write`, unless one with that key is under way. */
  async once<Value>(key: string, write: () => Promise<Value>): Promise<Value> {
    const work =
      (this.#underWay.get(key) as Promise<Value> | undefined) ?? write().finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, work);
    const outcome = await Promise.race([work, sleep(ANSWER_WITHIN_MS, LATE, { ref: false })]);
    if (outcome !== LATE) return outcome as Value;
    throw stillBusy();
  }

  inTurn<Value>(checkout: string, write: () => Promise<Value>): Promise<Value> {
    return this.#lock.run(checkout, write);
  }

  run<Value>(checkout: string, key: string, write: () => Promise<Value>): Promise<Value> {
    return this.once(key, () => this.inTurn(checkout, write));
  }

  requireEnded(key: string): void {
    if (this.#underWay.has(key)) throw stillBusy();
  }
}
