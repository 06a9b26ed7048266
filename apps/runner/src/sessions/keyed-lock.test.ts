import { expect, it } from 'vitest';
import { KeyedLock } from './keyed-lock.ts';

it('runs the work of one key in order, even after a failure, and holds up no other key', async () => {
  const lock = new KeyedLock();
  const started = [];
  let finishSecond;
  const first = lock.run('a', () => Promise.reject(new Error('failed')));
  void lock.run('a', () => new Promise((resolve) => (finishSecond = resolve)));
  await expect(first).rejects.toThrow('failed');

  const third = lock.run('a', async () => started.push('third'));
  await lock.run('b', async () => started.push('other'));
  expect(started).toEqual(['other']);
  finishSecond();
  await third;
  expect(started).toEqual(['other', 'third']);
});
