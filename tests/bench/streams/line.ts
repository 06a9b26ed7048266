import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy } from '../../faults/support/proxy.ts';

/** A timer fires late, and the next chunks make up for that much. */
const CATCH_UP_MS = 5;

export type LineShape = { roundTripMs: number; bytesPerSecond?: number };

/** A way to a port with a delay, and a rate in each direction. It queues all that it is sent, as the worst router would. */
export async function startLine(port: number, { roundTripMs, bytesPerSecond }: LineShape): Promise<FaultProxy> {
  const line = await FaultProxy.start(port);
  line.delayMs = roundTripMs / 2;
  if (!bytesPerSecond) return line;
  const freeAt = { up: 0, down: 0 };
  line.tap = async ({ length }, direction) => {
    const now = performance.now();
    freeAt[direction] = Math.max(freeAt[direction], now - CATCH_UP_MS) + (1000 * length) / bytesPerSecond;
    if (freeAt[direction] > now) await sleep(freeAt[direction] - now);
  };
  return line;
}
