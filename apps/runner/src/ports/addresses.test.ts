import { expect, it } from 'vitest';
import { addressesOf } from './addresses.ts';

it.for([
  { own: ['192.168.1.5'], others: [], reached: [] },
  { own: ['192.168.1.5'], others: ['127.0.0.1'], reached: [] },
  { own: ['::1'], others: ['127.0.0.1'], reached: ['::1'] },
  { own: ['127.0.0.1'], others: ['0.0.0.0', '::'], reached: ['127.0.0.1'] },
  { own: ['0.0.0.0'], others: ['127.0.0.1'], reached: [] },
  { own: ['0.0.0.0'], others: ['::'], reached: ['127.0.0.1'] },
  { own: ['::'], others: [], reached: ['::1', '127.0.0.1'] },
  { own: ['::'], others: ['0.0.0.0'], reached: ['::1'] },
  { own: ['127.0.0.1'], others: ['127.0.0.1'], reached: [] },
])('reaches $own beside a stranger on $others at $reached', ({ own, others, reached }) => {
  const listeners = [...own, ...others].map((address, index) => ({ address, isOwn: index < own.length }));
  expect(addressesOf(listeners, ({ isOwn }) => isOwn)).toEqual(reached);
});
