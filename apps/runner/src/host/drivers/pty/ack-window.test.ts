import { expect, it } from 'vitest';
import { AckWindow } from './ack-window.ts';

function settledSize(roundTripMs: number, bytesPerMs: number) {
  const window = new AckWindow();
  window.sent(1, 0);
  window.acknowledge(1, roundTripMs);
  for (let round = 0, total = 1; round < 20; round++) {
    const bytes = window.room;
    total += bytes;
    window.sent(bytes, 0);
    window.acknowledge(total, roundTripMs + bytes / bytesPerMs);
  }
  return window.size;
}

it('opens for a distant fast reader and closes for a slow one', () => {
  expect(settledSize(200, 50_000)).toBe(512 * 1024);
  expect(settledSize(1, 100)).toBe(16 * 1024);
});

it('closes for a slow reader before it is ever full, but not for a late echo', () => {
  const window = new AckWindow();
  const sizes = [];
  let total = 0;
  for (const [bytes, tookMs] of [
    [1, 1],
    [1, 200],
    [32_000, 32],
  ]) {
    total += bytes;
    window.sent(bytes, 0);
    window.acknowledge(total, tookMs);
    sizes.push(window.size / 1024);
  }
  expect(sizes).toEqual([256, 256, 128]);
});

it('gains no room from an acknowledgement of more than was sent', () => {
  const window = new AckWindow();
  window.acknowledge(10 ** 9, 0);
  window.sent(1000, 0);
  expect(window.inFlight).toBe(1000);
});
