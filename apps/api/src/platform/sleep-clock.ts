/** Under `farhand up` the server sleeps with its laptop. Time spent asleep must not count as idle or offline time. */

const TICK_MS = 1000;
/** A longer gap between two looks at the wall clock is a sleep, or a clock that was set. */
const JUMP_MS = 30_000;
const MAX_JUMPS_KEPT = 1000;

/** `at` is by the wall clock after it, and `uptime` by the steady one. A jump back has a negative `ms`. */
const jumps: { at: number; uptime: number; ms: number }[] = [];
const listeners = new Set<() => void>();
let lookedAt = Date.now();

/** Each exported function calls this first, since after a sleep its caller's timer may fire before ours. */
function look(): void {
  const at = Date.now();
  const ms = at - lookedAt;
  lookedAt = at;
  if (Math.abs(ms) < JUMP_MS) return;
  if (jumps.push({ at, uptime: performance.now(), ms }) > MAX_JUMPS_KEPT) jumps.shift();
  for (const listener of listeners) listener();
}
setInterval(look, TICK_MS).unref();

/** Whether the wall clock jumped, either way, within the last `ms`. */
export function clockJumpedWithin(ms: number): boolean {
  look();
  const last = jumps.at(-1);
  return last !== undefined && performance.now() - last.uptime < ms;
}

/** How many milliseconds this process has slept since then. */
export function asleepSince(since: Date): number {
  look();
  const later = jumps.filter(({ at }) => at > since.getTime());
  return Math.max(
    0,
    later.reduce((sum, { ms }) => sum + ms, 0),
  );
}

/** Returns what stops the calls. */
export function onClockJump(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
