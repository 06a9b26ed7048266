import { expect, test } from 'vitest';
import { SendWindow } from './send-window.ts';

/** A download on a line with an endless queue, in steps of a simulated millisecond. It measures the last five seconds. */
function download({ bytesPerMs, tripMs, isTyping = false }) {
  const [END_MS, MEASURED_MS] = [20_000, 5000];
  let [now, freeAt, carried, longestWaitMs] = [0, 0, 0, 0];
  const window = new SendWindow(() => now);
  const answers = [];
  for (; now < END_MS; now++) {
    if (isTyping) window.noteKey();
    for (; answers[0] <= now; answers.shift()) window.arrived();
    while (!window.isFull) {
      const size = window.frameBytes;
      window.sent(size);
      freeAt = Math.max(freeAt, now) + size / bytesPerMs;
      answers.push(freeAt + tripMs(now));
      if (now >= END_MS - MEASURED_MS) carried += size;
    }
    if (now >= END_MS - MEASURED_MS) longestWaitMs = Math.max(longestWaitMs, freeAt - now);
  }
  return { used: carried / MEASURED_MS / bytesPerMs, longestWaitMs };
}

test.each([
  ['a home uplink', 1250, 40],
  ['a long, quick line', 12_500, 80],
  ['a slow line', 500, 150],
])('%s is filled, and a key waits less than one round trip behind the download', (_, bytesPerMs, tripMs) => {
  const { used, longestWaitMs } = download({ bytesPerMs, tripMs: () => tripMs, isTyping: true });
  expect(used).toBeGreaterThan(0.85);
  expect(longestWaitMs).toBeLessThan(tripMs);
});

test('while nobody types, a beat waits about a tenth of a second at most', () => {
  const { used, longestWaitMs } = download({ bytesPerMs: 1250, tripMs: () => 10 });
  expect(used).toBeGreaterThan(0.9);
  expect(longestWaitMs).toBeLessThan(120);
});

test('a line whose round trip has become longer is filled again', () => {
  expect(download({ bytesPerMs: 2500, tripMs: (now) => (now < 2000 ? 10 : 150) }).used).toBeGreaterThan(0.85);
});
