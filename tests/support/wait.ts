import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** A probe is often a request, so a long wait asks less and less often. */
const WAIT = { timeout: 45_000, firstInterval: 25, longestInterval: 300, growth: 1.25 };

/** The first truthy value of `probe`. Unlike `expect.poll`, it works in hooks, and gives up at once if `probe` throws. */
export async function until<Value>(what: string, probe: () => Value | Promise<Value>, timeoutMs = WAIT.timeout) {
  const deadline = performance.now() + timeoutMs;
  for (let interval = WAIT.firstInterval; ; interval *= WAIT.growth) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${what}.`);
    await sleep(Math.min(interval, WAIT.longestInterval));
  }
}

/** A zombie counts as gone: in a container there may be nobody to collect it. */
export function isRunning(pid: number): boolean {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}

export function parentOf(pid: number): number {
  const parent = Number(spawnSync('ps', ['-o', 'ppid=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
  if (!(parent > 1)) throw new Error(`Process ${pid} has no parent of its own.`);
  return parent;
}
