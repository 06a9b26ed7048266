import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { scratchCheckout } from '../../test/checkout.ts';
import { takeCheckpoint } from './log.ts';
import { KEEP_MS, pruneCheckpoints } from './prune.ts';

it.each([
  ['age', 31, undefined],
  ['size', 1, 150_000],
])('removes old checkpoints by their %s, and keeps all of a later one', async (_, days, maxBytes) => {
  const { sh, store, home } = await scratchCheckout('mkdir d; echo same > d/kept; head -c 100000 /dev/urandom > big');
  const old = await takeCheckpoint(store);
  const then = new Date(Date.now() - days * 86_400_000).toISOString();
  sh(`find '${store.path}' -exec touch -d ${then} {} +; head -c 100000 /dev/urandom > big`);
  const recent = await takeCheckpoint(store);

  await pruneCheckpoints(home, Date.now(), maxBytes);
  expect(await store.find(old.id)).toBeUndefined();
  const { tree } = await store.require(recent.id);
  expect(await store.git.text(['show', `${tree}:d/kept`])).toBe('same');
  expect(Number.parseInt(sh(`find '${store.path}' -type f -exec cat {} + | wc -c`), 10)).toBeLessThan(150_000);

  await pruneCheckpoints(home, Date.now() + KEEP_MS + 1000);
  expect(existsSync(store.path)).toBe(false);
});
