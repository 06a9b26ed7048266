import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchCheckout } from '../../test/checkout.ts';
import { capture } from './capture.ts';
import { listChanges } from './list-changes.ts';
import { CheckpointStore } from './store.ts';

it.each(['.farhand', '.'])("leaves out Farhand's own state, in %s of the folder", async (home) => {
  const checkout = await scratchCheckout(`mkdir -p ${home}/server; touch a ${home}/server/database`);
  const store = await CheckpointStore.open(join(checkout.folder, home), checkout.store.ownGit);
  await capture(store);
  expect(await store.git.text(['ls-tree', '-r', '--name-only', (await capture(store)).tree])).toBe('a');
});

it('holds the files beside a flood that is too large, and lists that flood as its folder', async () => {
  const { sh, store } = await scratchCheckout();
  const from = await capture(store);
  sh('mkdir deps; seq 10001 | (cd deps; xargs touch); echo 1 > mine');
  expect(await listChanges({ store, from, to: await capture(store) })).toMatchObject([
    { name: 'deps/', status: 'added', omitted: 'folder', fileCount: 10_001 },
    { name: 'mine', additions: 1 },
  ]);
});
