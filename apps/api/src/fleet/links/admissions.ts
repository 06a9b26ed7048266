import { LINK_CLOSE } from '@farhand/protocol';
import pLimit from 'p-limit';
import type { Link } from './link.ts';

/** Half of the database connections, so that requests and reports keep the rest. */
const STEPS_AT_ONCE = 5;
/** A fraction of a second's work: no runner's deadline passes while it waits, so none of that work is wasted. */
const MAX_WAITING = 200;
/** About what a node takes to admit one runner. One that is slower turns some away twice. */
const SLOT_MS = 4;
const MAX_WAIT_MS = 60_000;

/** For a node that stops. Each runner is told its own time to return, and those that someone is using come first. */
export function closeForRestart(links: Link[]): void {
  const inOrder = links.toSorted((a, b) => Number(b.isWatched) - Number(a.isWatched) || b.workedAt - a.workedAt);
  const slotMs = Math.min(SLOT_MS, MAX_WAIT_MS / links.length);
  for (const [place, link] of inOrder.entries())
    link.close(LINK_CLOSE.restart, { retryAfterMs: Math.round(place * slotMs) });
}

/** After a crash every runner dials at once. They are let in a few at a time, and the rest are told when to return. */
export class Admissions {
  readonly #limit = pLimit(STEPS_AT_ONCE);
  readonly #acceptStreak: () => number;
  #lastSlotAt = 0;

  constructor(acceptStreak: () => number) {
    this.#acceptStreak = acceptStreak;
  }

  /** Runs a step of letting a runner in. It must wait on the database alone, and never on the caller. */
  run<Value>(step: () => Promise<Value>): Promise<Value> {
    return this.#limit(step);
  }

  /** While too many wait, here or in the kernel, gives the caller the next free time, in seconds from now. */
  defer(): number | undefined {
    if (Math.max(this.#limit.pendingCount, this.#acceptStreak()) < MAX_WAITING) return undefined;
    const now = performance.now();
    this.#lastSlotAt = Math.min(Math.max(this.#lastSlotAt, now) + SLOT_MS, now + MAX_WAIT_MS);
    return Math.ceil((this.#lastSlotAt - now) / 1000);
  }
}
