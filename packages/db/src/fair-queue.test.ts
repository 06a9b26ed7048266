import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FairQueue } from './fair-queue.ts';

function takeAll(queue, key) {
  const releases = [];
  while (queue.hasSlotFor(key)) releases.push(queue.tryTake(key));
  return releases;
}

test('each key that takes all it can leaves slots for the next', () => {
  const queue = new FairQueue(10);
  expect(['a', 'b', 'c', 'd'].map((key) => takeAll(queue, key).length)).toEqual([5, 3, 1, 1]);
});

test('keys take turns, however many wait for each', async () => {
  const queue = new FairQueue(1);
  const order = [];
  await Promise.all(
    [...'aaaabbc'].map(async (key) => {
      const release = await queue.take(key);
      order.push(key);
      await settle();
      release();
    }),
  );
  expect(order.join('')).toBe('aabcaba');
  expect(queue.isUnused).toBe(true);
});

test('one that gives up waiting takes no place', async () => {
  const queue = new FairQueue(1);
  const [release, late] = [queue.tryTake('a'), new AbortController()];
  const waiting = queue.take('b', late.signal);
  late.abort(new Error('too late'));
  await expect(waiting).rejects.toThrow('too late');
  release();
  expect(queue.isUnused).toBe(true);
});
